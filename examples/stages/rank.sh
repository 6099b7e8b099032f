#!/usr/bin/env bash
# What each process that torchrun or srun starts runs.
# usage: rank.sh LOCK RANKS train MEETING_FILE FAIRSEQ_TRAIN_ARGUMENTS...
#        rank.sh LOCK RANKS translate SHARD_FOLDER FAIRSEQ_INTERACTIVE_ARGUMENTS...
set -euo pipefail
lock=$1 ranks=$2 job=$3 place=$4
shift 4
rank=${RANK:-${SLURM_PROCID:-0}} started=${WORLD_SIZE:-${SLURM_NTASKS:-1}}
device=${LOCAL_RANK:-${SLURM_LOCALID:-0}}
if ((started != ranks)); then
  echo "RANKS is $ranks, but LAUNCH started $started." >&2
  exit 1
fi
exec 9>>"$lock"
flock --shared 9

if [[ $job == train ]]; then
  # fairseq's own reading of the launchers' variables fails on a machine with no GPU.
  ((ranks == 1)) || set -- "$@" --distributed-rank "$rank" --device-id "$device" \
    --distributed-init-method "file://$place" --distributed-no-spawn --ddp-backend legacy_ddp \
    --distributed-backend "$(python3 -c 'import torch; print("nccl" if torch.cuda.is_available() else "gloo")')"
  exec fairseq-train "$@" --distributed-world-size "$ranks"
fi

if ((ranks > 1)); then
  IFS=, read -ra gpus <<<"${CUDA_VISIBLE_DEVICES:-}"
  export CUDA_VISIBLE_DEVICES=${gpus[device]:-${gpus[0]:-$device}}
fi
shards=("$place"/*.ja)
for ((i = rank; i < ${#shards[@]}; i += ranks)); do
  shard=${shards[i]%.ja}
  [[ ! -e $shard.en ]] || continue
  echo "rank $rank is translating $shard.ja"
  fairseq-interactive "$@" --input "$shard.ja" | grep -a '^D-' | cut -f3- >"$shard.part"
  if (($(wc -l <"$shard.part") != $(wc -l <"$shard.ja"))); then
    echo "$shard.part lacks some lines of $shard.ja." >&2
    exit 1
  fi
  sync "$shard.part"
  mv "$shard.part" "$shard.en"
done
