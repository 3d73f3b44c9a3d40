#!/bin/bash
cut -d ',' -f 2 invoices.csv > cities.txt
