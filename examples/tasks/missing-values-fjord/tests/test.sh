#!/bin/bash
cd /app
result=$(xargs < clean.txt)
if [ "$result" = '53 99 63 62 32 36 6 53 11 66' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
