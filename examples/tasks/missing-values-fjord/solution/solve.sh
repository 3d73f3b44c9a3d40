#!/bin/bash
grep -vx -e '#.*' -e 0 fjord.txt > clean.txt
