#!/bin/bash
awk 'NR>1 && $2>2000' recall.txt | wc -l > slow.txt
