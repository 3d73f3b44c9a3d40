#!/bin/bash
grep -vx -e '#.*' -e 99 ridge.txt > clean.txt
