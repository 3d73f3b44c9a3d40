#!/bin/bash
yq -p toml .server.port queue.conf > port.txt
