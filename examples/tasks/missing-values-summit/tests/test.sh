#!/bin/bash
cd /app
result=$(xargs < clean.txt)
if [ "$result" = '88 0 2 55 52 12 61 93 84 84' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
