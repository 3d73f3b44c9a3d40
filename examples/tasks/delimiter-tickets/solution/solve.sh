#!/bin/bash
cut -d ';' -f 2 tickets.csv > cities.txt
