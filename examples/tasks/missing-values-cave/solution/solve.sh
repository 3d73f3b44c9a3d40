#!/bin/bash
grep -vx -e '#.*' -e 99 cave.txt > clean.txt
