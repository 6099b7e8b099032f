#!/usr/bin/env bash
# Train the Transformer, RecoverSAT and rtv_transformer for one pass each, and export the last.
set -euo pipefail
[[ $# == 2 ]] || { echo "usage: $0 KYOTO_DIR WORK_DIR" >&2; exit 2; }
kyoto=$1 work=$2
source "$(dirname "$0")/common.sh"

[[ -d $data ]] || rtv prepare -s ja -t en --vocab-size 8000 --out "$data" \
  --train "$kyoto/kyoto-train" --valid "$kyoto/kyoto-dev" --test "$kyoto/kyoto-test"

train transformer --arch transformer "${small[@]}"
train recoversat --arch recoversat_small --label-smoothing 0.15 \
  --encoder-checkpoint "$work/transformer.pt"
train rtv_transformer --arch rtv_transformer_small

if [[ ! -d $work/model ]]; then
  rtv tune "$work/rtv_transformer.pt" --data "$data" --rtv-file "$kyoto/kyoto-dev.dense.rtv"
  rtv export "$work/rtv_transformer.pt" --data "$data" --out "$work/model"
fi
