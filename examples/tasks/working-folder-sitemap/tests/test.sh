#!/bin/bash
cd /app
result=$(cat sitemap.txt)
if [ "$result" = 'sitemap part 3
sitemap part 7' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
