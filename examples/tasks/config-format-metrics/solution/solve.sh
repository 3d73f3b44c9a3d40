#!/bin/bash
yq -p yaml .server.port metrics.conf > port.txt
