#!/bin/bash
cd /app
result=$(xargs < clean.txt)
if [ "$result" = '1 0 33 37 60 34 43 27 18 15' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
