#!/bin/bash
yq -p yaml .server.port search.conf > port.txt
