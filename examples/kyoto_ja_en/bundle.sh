#!/usr/bin/env bash
# Make the bundled model: three more passes for the one-pass rtv_transformer. See README.md.
set -euo pipefail
[[ $# == 2 ]] || { echo "usage: $0 KYOTO_DIR WORK_DIR" >&2; exit 2; }
SIZE=small
: "${UPDATES:=5361}" "${WARMUP:=100}" "${SEED:=2}"
: "${RTV_FROM:=$(dirname "$0")/../../benchmarks/checkpoints/rtv_transformer}"
source "$(dirname "$0")/../stages/commands.sh"
kyoto=$(realpath -m -- "$1")
open_work "$2"

step data prepare --train "$kyoto/kyoto-train" --valid "$kyoto/kyoto-dev" --reuse "$RTV_FROM"
step longer train "$steps/data" "$UPDATES" "$BATCHES" 1 "${training[@]}" --weight-decay 0.1 \
  --arch rtv_transformer_small --finetune-from-model "$RTV_FROM"
step bundled tune_and_export "$steps/longer/model.pt" "$steps/data" \
  --rtv-file "$kyoto/kyoto-dev.dense.rtv"
echo "The model is $steps/bundled"
