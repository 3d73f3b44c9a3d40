#!/bin/bash
echo WORKERS=26 >> app.env
