#!/bin/sh
# Checks that each FASTQ record has its four lines, with one quality for each base.
awk 'FNR % 4 == 1 && !/^@/ { bad = 1 }
     FNR % 4 == 2 { bases = length }
     FNR % 4 == 0 && length != bases { bad = 1 }
     END { if (bad || NR % 4) exit 1; print "FASTQ OK:", NR / 4, "reads" }' "$@"
