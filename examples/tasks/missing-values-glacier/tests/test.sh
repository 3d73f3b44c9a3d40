#!/bin/bash
cd /app
result=$(xargs < clean.txt)
if [ "$result" = '57 0 85 68 53 88 13 52 59 77' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
