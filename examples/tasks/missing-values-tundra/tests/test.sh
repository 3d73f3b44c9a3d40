#!/bin/bash
cd /app
result=$(xargs < clean.txt)
if [ "$result" = '72 0 90 76 82 68 11 55 34 17' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
