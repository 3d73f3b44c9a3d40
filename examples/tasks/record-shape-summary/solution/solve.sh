#!/bin/bash
jq -s '[.[].tokens] | add' summary.json > total.txt
