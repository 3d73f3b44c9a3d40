#!/bin/bash
grep ^run mixup.txt | sort -k2 -n | head -1 > best.txt
