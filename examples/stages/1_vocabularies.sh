# shellcheck shell=bash disable=SC2154
# SentencePiece models and lexical tables from the first half of the corpus. All stages use them.

pairs=$(wc -l <"$ranked.ja")
((pairs > 1)) || fail "The corpus has only one training pair."
step first-half select_pairs "$ranked" 1 $((pairs / 2))
step first-half-data prepare --train "$steps/first-half/train" --valid "$dev" \
  --vocab-size "$VOCAB_SIZE" ${REUSE:+--reuse "$REUSE"}

# prepare_more NAME TRAINING_PREFIX FLAGS...
prepare_more() {
  step "$1" prepare --train "${@:2}" --valid "$dev" --reuse "$steps/first-half-data"
}

# A folder of its own, so that a new test set trains nothing again. No model trains on it.
prepare_more test-data "$dev" --test "$test"

# list_terms PREFIX TERM_FILE: finds a bad term file before any training.
list_terms() {
  rtv order "$1.ja" --rtv-file "$2" --rtv-order given -o "$out/terms.tsv"
}
step dev-terms list_terms "$dev" "$dev_terms"
step test-terms list_terms "$test" "$test_terms"
dev_terms=$steps/dev-terms/terms.tsv test_terms=$steps/test-terms/terms.tsv
