#!/bin/bash
cd /app
result=$(xargs < clean.txt)
if [ "$result" = '10 0 12 27 90 15 49 39 52 19' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
