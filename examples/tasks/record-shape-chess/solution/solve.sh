#!/bin/bash
jq -s '[.[].tokens] | add' chess.json > total.txt
