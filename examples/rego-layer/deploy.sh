#!/bin/sh
# Stands in for a deployment tool: deploy.sh plan|apply ENVIRONMENT
echo "$1 $2: done"
