#!/bin/bash
cd /app
result=$(cat RELEASE)
if [ "$result" = 'parser 3.0' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
