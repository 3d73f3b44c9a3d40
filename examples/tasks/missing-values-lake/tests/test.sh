#!/bin/bash
cd /app
result=$(xargs < clean.txt)
if [ "$result" = '14 99 61 52 62 80 60 9 5 17' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
