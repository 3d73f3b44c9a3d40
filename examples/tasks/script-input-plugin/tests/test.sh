#!/bin/bash
cd /app
result=$(cat RELEASE)
if [ "$result" = 'plugin 4.2' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
