#!/bin/bash
cd /app
result=$(source site.env; source app.env; echo "$WORKERS workers")
if [ "$result" = '26 workers' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
