#!/bin/sh
sh deploy.sh plan nowhere | grep -q 'done'
