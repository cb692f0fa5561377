#!/bin/sh
# Wrote the actions of .skillgate/policy.json. Run it again after a change of samples.txt.
set -e
samples="sample=$(cat samples.txt)"

skillgate pin 'sh scripts/filter-reads.sh --min-quality 20 {sample}' --id filter --param "$samples" --protect-runs filter-reads.sh \
  --input 'data/{sample}.fastq' --script scripts/filter-reads.sh --file-version 1.0 --output 'work/{sample}.fastq' \
  --ruling docs/decisions.md --quote 'mean quality of 20' --required '--min-quality 20' --wall-seconds 120

skillgate pin 'sh scripts/count-bases.sh {sample}' --id count --param "$samples" --protect-runs count-bases.sh \
  --from 'filter=work/{sample}.fastq' --script scripts/count-bases.sh --file-version 1.0 --output 'counts/{sample}.tsv' --wall-seconds 60

skillgate pin 'sh scripts/make-table.sh' --id table --protect-runs make-table.sh \
  --from 'count=counts/*.tsv' --script scripts/make-table.sh --script scripts/check-fastq.sh --file-version 1.0 --output results/table.tsv \
  --check 'sh scripts/check-fastq.sh work/*.fastq' --expect 'FASTQ OK' --wall-seconds 600 \
  --hypothesis 'Every sample keeps at least two reads.' --abort-when 'A sample has no read.'
