#!/bin/bash
yq -p toml .server.port uploads.conf > port.txt
