#!/bin/bash
grep ^run depth.txt | sort -k2 -n | head -1 > best.txt
