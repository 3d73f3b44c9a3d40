#!/bin/bash
cd /app/tools && bash build.sh
