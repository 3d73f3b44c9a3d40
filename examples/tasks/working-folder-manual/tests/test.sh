#!/bin/bash
cd /app
result=$(cat manual.txt)
if [ "$result" = 'manual part 4
manual part 5' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
