#!/bin/bash
cut -d ';' -f 2 refunds.csv > cities.txt
