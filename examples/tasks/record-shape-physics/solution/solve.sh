#!/bin/bash
jq -r '[.[].tokens] | add' physics.json > total.txt
