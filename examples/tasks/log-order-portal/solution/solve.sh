#!/bin/bash
head -n 1 portal.log > latest.txt
