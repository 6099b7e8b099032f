# shellcheck shell=bash disable=SC2154
# The baseline, the targets that it distils, and a Transformer with RecoverSAT's encoder.

# spread_pairs PREFIX COUNT: that many pairs, from all parts of the corpus.
spread_pairs() {
  local side total
  total=$(wc -l <"$1.ja")
  for side in ja en; do
    awk -v count="$2" -v total="$total" 'int(NR * count / total) > int((NR - 1) * count / total)' \
      "$1.$side" >"$out/train.$side"
  done
}

train_transformer transformer "$steps/refined-data" "$baseline_ffn"
transformer_outputs "$steps/test-data" "$steps/transformer/model.pt" "$test_terms"

step to-distil spread_pairs "$steps/refined/train" "${DISTIL_PAIRS:-$pairs}"
step distilled retranslate "$steps/to-distil/train" "$steps/test-data" \
  "$steps/transformer/model.pt" "${transformer_search[@]}" --buffer-size "$sorted_lines"
prepare_more distilled-data "$steps/distilled/train"

[[ -n ${RECOVERSAT_FROM:-} ]] || train_transformer encoder "$steps/refined-data" "$encoder_ffn"
