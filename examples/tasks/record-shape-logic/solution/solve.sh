#!/bin/bash
jq -s '[.[].tokens] | add' logic.json > total.txt
