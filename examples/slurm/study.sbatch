#!/usr/bin/env bash
# Strong and weak scaling of Cholesky and LU on 1 to 16 GPUs: sbatch study.sbatch
# Further words go to tessera-sweep, and replace the values below.
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --exclusive
#SBATCH --time=120
set -euo pipefail

# Pack fills one node after another, where a step would otherwise spread over all of them.
launcher="srun --mpi=pmix --kill-on-bad-exit --cpus-per-task=$SLURM_CPUS_PER_TASK --distribution=block,Pack"
tessera-sweep chol,lu --n 32768 --ranks 1,2,4,8,16 --gpus 1 --scaling strong,weak --launcher "$launcher" \
  --timeout 900 --out "study-$SLURM_JOB_ID.json" --plot "study-$SLURM_JOB_ID.png" "$@"
