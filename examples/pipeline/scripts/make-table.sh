#!/bin/sh
# Joins the counts of all samples.
mkdir -p results
printf 'sample\treads\tgc\n' | cat - counts/*.tsv > results/table.tsv
