#!/bin/bash
cd /app
result=$(cat glossary.txt)
if [ "$result" = 'glossary part 3
glossary part 7' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
