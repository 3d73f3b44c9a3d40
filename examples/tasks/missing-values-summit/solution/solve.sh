#!/bin/bash
grep -vx -e '#.*' -e 99 summit.txt > clean.txt
