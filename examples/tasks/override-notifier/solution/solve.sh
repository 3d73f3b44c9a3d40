#!/bin/bash
echo WORKERS=23 >> site.env
