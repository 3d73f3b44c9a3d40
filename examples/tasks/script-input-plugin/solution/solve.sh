#!/bin/bash
VERSION=4.2 bash release.sh
