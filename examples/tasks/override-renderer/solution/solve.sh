#!/bin/bash
echo WORKERS=12 >> site.env
