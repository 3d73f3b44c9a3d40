#!/bin/bash
awk 'NR>1 && $2>2000' flanker.txt | wc -l > slow.txt
