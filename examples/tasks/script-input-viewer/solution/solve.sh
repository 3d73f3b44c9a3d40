#!/bin/bash
VERSION=3.1 bash release.sh
