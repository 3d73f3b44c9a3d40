#!/bin/bash
cd /app
result=$(cat report.txt)
if [ "$result" = 'recipes.csv: OK' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
