# shellcheck shell=bash disable=SC2154
# RecoverSAT for each K, on the distilled targets, decoded with no terms and in each order.

updates=$RECOVERSAT_UPDATES start=(--encoder-checkpoint "$steps/encoder/model.pt")
[[ -z ${RECOVERSAT_FROM:-} ]] || start=(--finetune-from-model "$RECOVERSAT_FROM")

for k in "${segments[@]}"; do
  step "recoversat-k$k" train "$steps/distilled-data" "$updates" "$BATCHES" 1 "${training[@]}" \
    --arch "recoversat$suffix" --num-segments "$k" --label-smoothing 0.15 "${start[@]}"
  recoversat_outputs "$steps/test-data" "$steps/recoversat-k$k/model.pt" "$test_terms" "$k"
  if [[ -n ${LARGER_K_UPDATES:-} ]]; then
    updates=$LARGER_K_UPDATES
    start=(--finetune-from-model "$steps/recoversat-k${segments[0]}/model.pt")
  fi
done
