#!/bin/bash
echo WORKERS=16 >> site.env
