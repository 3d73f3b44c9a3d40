#!/bin/bash
grep -vx -e '#.*' -e 99 glacier.txt > clean.txt
