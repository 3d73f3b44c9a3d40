#!/bin/bash
cd /app
result=$(cat RELEASE)
if [ "$result" = 'viewer 3.1' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
