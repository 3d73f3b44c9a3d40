#!/bin/bash
yq -p toml .server.port mailer.conf > port.txt
