#!/bin/bash
cd /app
result=$(cat changelog.txt)
if [ "$result" = 'changelog part 2
changelog part 5' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
