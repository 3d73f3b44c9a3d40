#!/bin/bash
VERSION=3.0 bash release.sh
