#!/bin/bash
cut -d ';' -f 2 orders.csv > cities.txt
