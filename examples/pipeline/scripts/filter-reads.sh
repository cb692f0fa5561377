#!/bin/sh
# Usage: filter-reads.sh --min-quality Q SAMPLE. Keeps the reads whose mean Phred quality is at least Q.
mkdir -p work
awk -v least="$2" '
  BEGIN { for (code = 33; code < 127; code++) phred[sprintf("%c", code)] = code - 33 }
  { record = record $0 "\n" }
  NR % 4 == 0 {
    sum = 0
    for (i = 1; i <= length; i++) sum += phred[substr($0, i, 1)]
    if (sum >= least * length) printf "%s", record
    record = ""
  }' "data/$3.fastq" > "work/$3.fastq"
