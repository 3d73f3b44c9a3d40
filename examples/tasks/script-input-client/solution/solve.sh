#!/bin/bash
VERSION=4.6 bash release.sh
