#!/bin/bash
grep ^run warmup.txt | sort -k2 -n | head -1 > best.txt
