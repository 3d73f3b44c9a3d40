#!/bin/bash
awk 'NR>1 {n+=$1*$2/100} END {print n}' router.txt > right.txt
