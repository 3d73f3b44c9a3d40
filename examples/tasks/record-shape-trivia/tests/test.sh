#!/bin/bash
cd /app
result=$(cat total.txt)
if [ "$result" = '6119' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
