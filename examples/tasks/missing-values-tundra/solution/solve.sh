#!/bin/bash
grep -vx -e '#.*' -e 99 tundra.txt > clean.txt
