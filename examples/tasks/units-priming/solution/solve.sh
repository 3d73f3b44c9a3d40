#!/bin/bash
awk 'NR>1 && $2>2' priming.txt | wc -l > slow.txt
