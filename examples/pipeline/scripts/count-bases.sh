#!/bin/sh
# Usage: count-bases.sh SAMPLE. Counts a sample's filtered reads, and their G and C bases.
mkdir -p counts
awk -v sample="$1" 'NR % 4 == 2 { gc += gsub(/[GC]/, "") } END { print sample "\t" NR / 4 "\t" gc + 0 }' "work/$1.fastq" > "counts/$1.tsv"
