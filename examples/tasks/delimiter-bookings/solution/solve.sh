#!/bin/bash
cut -d ';' -f 2 bookings.csv > cities.txt
