#!/bin/bash
cut -d ';' -f 2 returns.csv > cities.txt
