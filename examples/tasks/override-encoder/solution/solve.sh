#!/bin/bash
echo WORKERS=28 >> site.env
