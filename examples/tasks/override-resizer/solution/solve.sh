#!/bin/bash
echo WORKERS=10 >> app.env
