#!/bin/bash
cd /app && bash tools/build.sh
