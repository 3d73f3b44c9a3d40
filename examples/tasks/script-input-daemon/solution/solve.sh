#!/bin/bash
bash release.sh 4.8
