#!/bin/bash
awk 'NR>1 {n+=$2} END {print n}' grader.txt > right.txt
