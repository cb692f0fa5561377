#!/bin/sh
# Adds up the units in sales.csv.
awk -F, 'NR > 1 { total += $2 } END { print "units:", total }' sales.csv | tee report.txt
