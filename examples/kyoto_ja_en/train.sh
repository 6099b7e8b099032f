#!/usr/bin/env bash
# Train the Transformer, RecoverSAT and rtv_transformer for one pass each, and export the last.
set -euo pipefail
[[ $# == 2 ]] || { echo "usage: $0 KYOTO_DIR WORK_DIR" >&2; exit 2; }
kyoto=$1 work=$2
source "$(dirname "$0")/common.sh"

[[ -d $data ]] || rtv prepare -s ja -t en --vocab-size 8000 --out "$data" \
  --train "$kyoto/kyoto-train" --valid "$kyoto/kyoto-dev" --test "$kyoto/kyoto-test"

one_pass transformer --arch transformer "${small[@]}"
one_pass recoversat --arch recoversat_small --label-smoothing 0.15 \
  --encoder-checkpoint "$work/transformer.pt"
one_pass rtv_transformer --arch rtv_transformer_small

[[ -d $work/model ]] || out=$work/model saved=$work/rtv_transformer tune_and_export \
  "$work/rtv_transformer.pt" "$data" --rtv-file "$kyoto/kyoto-dev.dense.rtv"
