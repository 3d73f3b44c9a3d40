#!/bin/bash
cd /app
result=$(xargs < clean.txt)
if [ "$result" = '58 0 65 71 47 34 56 85 89 31' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
