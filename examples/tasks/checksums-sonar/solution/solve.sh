#!/bin/bash
set -o pipefail; sha1sum -c SUMS | tee report.txt
