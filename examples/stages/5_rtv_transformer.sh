# shellcheck shell=bash disable=SC2154
# The term-aware model, on the refined corpus.

step rtv_transformer train "$steps/refined-data" "$RTV_UPDATES" "$BATCHES" "$AVERAGE" \
  "${training[@]}" --arch "rtv_transformer$suffix" ${RTV_FROM:+--finetune-from-model "$RTV_FROM"}
step model tune_and_export "$steps/rtv_transformer/model.pt" "$steps/first-half-data" \
  --rtv-file "$dev_terms" --beam "$BEAM"

translate() {
  rtv translate "$@" -o "$out/output.en"
}
system test-rtv translate "$test.ja" --model "$steps/model" --rtv-file "$test_terms"
system test-rtv-beam translate "$test.ja" --model "$steps/model" --rtv-file "$test_terms" \
  --beam "$BEAM"
