#!/bin/bash
awk 'NR>1 && $2>2000' rotation.txt | wc -l > slow.txt
