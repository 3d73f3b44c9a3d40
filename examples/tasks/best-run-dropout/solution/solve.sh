#!/bin/bash
grep ^run dropout.txt | sort -k2 -n | head -1 > best.txt
