#!/bin/bash
echo WORKERS=18 >> site.env
