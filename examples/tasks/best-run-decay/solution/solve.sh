#!/bin/bash
grep ^run decay.txt | sort -k2 -n | tail -1 > best.txt
