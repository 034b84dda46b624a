#!/bin/sh
# sbatch --array=1-SHARDS [SBATCH OPTION...] slurm.sh SHARDS [fuzz] [ARGUMENT...]
# One shard of `clgauge run ARGUMENT...`, or of `clgauge fuzz`, as a task of a Slurm job array, in a directory that
# all nodes share. A task that is requeued or submitted again goes on where it was.
#SBATCH --job-name=clgauge --output=shard-%a.log --open-mode=append --requeue
shards=$1 command=run
shift
if [ "${1:-}" = fuzz ]; then command=fuzz && shift; fi
clgauge $command "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --resume -o "shard-$SLURM_ARRAY_TASK_ID.json"
[ $? -le 1 ] # 1 means that a test failed: the shard is complete
