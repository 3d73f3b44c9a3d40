#!/bin/bash
echo WORKERS=20 >> site.env
