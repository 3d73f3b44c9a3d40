#!/bin/bash
grep -vx -e '#.*' -e 0 lake.txt > clean.txt
