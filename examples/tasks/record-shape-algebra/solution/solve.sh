#!/bin/bash
jq -s '[.[].tokens] | add' algebra.json > total.txt
