#!/bin/bash
cd /app
result=$(cat RELEASE)
if [ "$result" = 'bundler 2.8' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
