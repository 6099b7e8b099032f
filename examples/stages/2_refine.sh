# shellcheck shell=bash disable=SC2154
# The worse half of the corpus gets its English from a Transformer trained on the better half.

# join_pairs PREFIX LINES OTHER_PREFIX: the first lines of one, and then all of the other.
join_pairs() {
  head -n "$2" "$1.ja" | cat - "$3.ja" >"$out/train.ja"
  head -n "$2" "$1.en" | cat - "$3.en" >"$out/train.en"
}

kept=$((pairs - ${REFINE_PAIRS:-$pairs}))
kept=$((kept > pairs / 2 ? kept : pairs / 2))
train_transformer first-half-transformer "$steps/first-half-data" "$baseline_ffn"
step second-half select_pairs "$ranked" $((kept + 1)) "$pairs"
step forward-translated retranslate "$steps/second-half/train" "$steps/test-data" \
  "$steps/first-half-transformer/model.pt" "${transformer_search[@]}" --buffer-size "$sorted_lines"
step refined join_pairs "$ranked" "$kept" "$steps/forward-translated/train"
prepare_more refined-data "$steps/refined/train"
