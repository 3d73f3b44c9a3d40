#!/bin/bash
awk 'NR>1 && $2>2000' oddball.txt | wc -l > slow.txt
