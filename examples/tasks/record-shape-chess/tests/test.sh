#!/bin/bash
cd /app
result=$(cat total.txt)
if [ "$result" = '6091' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
