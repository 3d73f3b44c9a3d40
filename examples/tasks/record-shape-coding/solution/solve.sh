#!/bin/bash
jq -r '[.[].tokens] | add' coding.json > total.txt
