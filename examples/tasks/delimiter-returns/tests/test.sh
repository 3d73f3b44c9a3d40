#!/bin/bash
cd /app
result=$(cat cities.txt)
if [ "$result" = 'city
Turin
Turin
Porto
Turin' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
