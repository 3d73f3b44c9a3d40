#!/bin/bash
VERSION=2.8 bash release.sh
