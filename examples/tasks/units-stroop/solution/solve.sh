#!/bin/bash
awk 'NR>1 && $2>2000' stroop.txt | wc -l > slow.txt
