#!/bin/bash
grep ^run momentum.txt | sort -k2 -n | tail -1 > best.txt
