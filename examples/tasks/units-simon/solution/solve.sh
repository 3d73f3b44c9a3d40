#!/bin/bash
awk 'NR>1 && $2>2000' simon.txt | wc -l > slow.txt
