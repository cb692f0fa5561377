#!/bin/sh
# Checks that every row of sales.csv has a whole number of units.
awk -F, 'NR > 1 && $2 !~ /^[0-9]+$/ { exit 1 }' sales.csv && echo VALID
