#!/bin/bash
set -o pipefail; md5sum -c SUMS | tee report.txt
