#!/bin/bash
cd /app
result=$(cat tutorial.txt)
if [ "$result" = 'tutorial part 4
tutorial part 8' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
