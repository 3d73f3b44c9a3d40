#!/bin/bash
jq -s '[.[].tokens] | add' trivia.json > total.txt
