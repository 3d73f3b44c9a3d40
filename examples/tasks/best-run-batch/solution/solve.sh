#!/bin/bash
grep ^run batch.txt | sort -k2 -n | head -1 > best.txt
