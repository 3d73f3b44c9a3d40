#!/bin/bash
cd /app
result=$(cat index.txt)
if [ "$result" = 'index part 4
index part 6' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
