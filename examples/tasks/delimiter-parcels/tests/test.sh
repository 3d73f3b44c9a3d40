#!/bin/bash
cd /app
result=$(cat cities.txt)
if [ "$result" = 'city
Lyon
Ghent
Brno
Lyon' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
