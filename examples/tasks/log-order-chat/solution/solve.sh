#!/bin/bash
head -n 1 chat.log > latest.txt
