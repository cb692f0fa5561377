#!/bin/sh
#SBATCH --time=00:10:00
set -e
cd "$SLURM_SUBMIT_DIR"
skillgate run -- sh scripts/filter-reads.sh --min-quality 20 "$1"
skillgate run -- sh scripts/count-bases.sh "$1"
