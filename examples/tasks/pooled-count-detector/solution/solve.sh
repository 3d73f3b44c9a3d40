#!/bin/bash
awk 'NR>1 {n+=$1*$2/100} END {print n}' detector.txt > right.txt
