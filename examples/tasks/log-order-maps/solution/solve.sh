#!/bin/bash
tail -n 1 maps.log > latest.txt
