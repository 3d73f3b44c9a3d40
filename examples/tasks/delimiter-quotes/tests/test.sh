#!/bin/bash
cd /app
result=$(cat cities.txt)
if [ "$result" = 'city
Lyon
Ghent
Turin
Porto' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
