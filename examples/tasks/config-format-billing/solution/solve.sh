#!/bin/bash
yq -p toml .server.port billing.conf > port.txt
