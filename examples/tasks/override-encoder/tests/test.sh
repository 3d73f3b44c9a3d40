#!/bin/bash
cd /app
result=$(source app.env; source site.env; echo "$WORKERS workers")
if [ "$result" = '28 workers' ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt
