#!/bin/bash
cd /app
result=$(cat best.txt)
if [ "$result" = 'run4 0.83' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
