#!/bin/bash
awk 'NR>1 {n+=$2} END {print n}' labeller.txt > right.txt
