#!/bin/bash
grep -vx -e '#.*' -e 99 harbour.txt > clean.txt
