#!/bin/bash
cd /app
result=$(cat right.txt)
if [ "$result" = '475' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
