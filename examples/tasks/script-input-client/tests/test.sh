#!/bin/bash
cd /app
result=$(cat RELEASE)
if [ "$result" = 'client 4.6' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
