#!/bin/bash
yq -p toml .server.port auth.conf > port.txt
