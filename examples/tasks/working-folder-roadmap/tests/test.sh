#!/bin/bash
cd /app
result=$(cat roadmap.txt)
if [ "$result" = 'roadmap part 1
roadmap part 7' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
