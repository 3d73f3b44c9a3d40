#!/bin/bash
cut -d ',' -f 2 quotes.csv > cities.txt
