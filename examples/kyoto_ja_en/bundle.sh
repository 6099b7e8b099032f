#!/usr/bin/env bash
# Make the bundled model: eight more passes for the one-pass rtv_transformer. See README.md.
set -euo pipefail
[[ $# == 2 ]] || { echo "usage: $0 KYOTO_DIR WORK_DIR" >&2; exit 2; }
SIZE=small
three_passes=${UPDATES:-5361} five_passes=${UPDATES:-8935}
: "${WARMUP:=100}" "${SEED:=2}"
: "${RTV_FROM:=$(dirname "$0")/../../benchmarks/checkpoints/rtv_transformer}"
source "$(dirname "$0")/../stages/commands.sh"
kyoto=$(realpath -m -- "$1")
open_work "$2"
training+=(--weight-decay 0.1 --arch rtv_transformer_small)

step data prepare --train "$kyoto/kyoto-train" --valid "$kyoto/kyoto-dev" --reuse "$RTV_FROM"
step four-passes train "$steps/data" "$three_passes" "$BATCHES" 1 "${training[@]}" \
  --finetune-from-model "$RTV_FROM"
step nine-passes train "$steps/data" "$five_passes" "$BATCHES" 1 "${training[@]}" \
  --finetune-from-model "$steps/four-passes/model.pt" --lr 0.002 --seed $((SEED + 1))
step bundled tune_and_export "$steps/nine-passes/model.pt" "$steps/data" \
  --rtv-file "$kyoto/kyoto-dev.dense.rtv" --rtv-file "$kyoto/kyoto-dev.rtv"
echo "The model is $steps/bundled"
