#!/bin/bash
bash release.sh 2.2
