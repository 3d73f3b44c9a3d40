#!/bin/bash
head -n 1 forum.log > latest.txt
