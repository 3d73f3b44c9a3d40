#!/bin/bash
jq -s '[.[].tokens] | add' poetry.json > total.txt
