#!/bin/bash
cut -d ';' -f 2 parcels.csv > cities.txt
