#!/bin/bash
head -n 1 store.log > latest.txt
