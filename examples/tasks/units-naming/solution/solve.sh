#!/bin/bash
awk 'NR>1 && $2>2' naming.txt | wc -l > slow.txt
