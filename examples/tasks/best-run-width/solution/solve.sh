#!/bin/bash
grep ^run width.txt | sort -k2 -n | head -1 > best.txt
