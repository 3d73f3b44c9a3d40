#!/bin/bash
VERSION=3.8 bash release.sh
