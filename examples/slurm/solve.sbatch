#!/usr/bin/env bash
# Solves A x = b with one rank a GPU, on two nodes of four GPUs: sbatch solve.sbatch a.npy b.npy
# For one rank a node, give sbatch --ntasks-per-node=1 and all of a node's cores in --cpus-per-task.
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=30
set -euo pipefail

launch=(srun --mpi=pmix --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK")
"${launch[@]}" tessera info --check
"${launch[@]}" tessera solve "$1" --rhs "$2" --out "result-$SLURM_JOB_ID" "${@:3}"
