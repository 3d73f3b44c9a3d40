#!/bin/bash
cd /app
result=$(cat licence.txt)
if [ "$result" = 'licence part 1
licence part 8' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
