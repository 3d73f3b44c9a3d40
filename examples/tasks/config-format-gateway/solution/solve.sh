#!/bin/bash
yq -p toml .server.port gateway.conf > port.txt
