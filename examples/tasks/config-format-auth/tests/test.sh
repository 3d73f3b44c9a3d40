#!/bin/bash
cd /app
result=$(cat port.txt)
if [ "$result" = '8326' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
