#!/usr/bin/env bash
# Train a Japanese-English model on a folder of pairs, until dev stops rising: see README.md.
set -euo pipefail
(($# >= 3)) || { echo "usage: $0 PAIRS_DIR WORK_DIR DEV_PREFIX..." >&2; exit 2; }
here=$(cd "$(dirname "$0")" && pwd)
: "${SIZE:=small}" "${MAX_TOKENS:=8192}" "${BATCHES:=1}"
: "${LR:=0.002}" "${WARMUP:=100}" "${AVERAGE:=4}" "${SAVE_EVERY:=250}"
: "${VOCAB_SIZE:=16000}" "${SOURCE_VOCAB_SIZE:=20000}" "${ENCODER_LAYERS:=6}"
: "${UPDATES:=4300}" "${MOST_PASSES:=6}" "${LEAST_GAIN:=0.3}"
: "${WEIGHTS=tatoeba=2 jec-basic=2 ami-meetings=2}" "${DICTIONARY:=edict}"
: "${RTV_FROM=$here/../../rtv_fairseq/bundled}"
source "$here/../stages/commands.sh"
pairs=$(realpath -m -- "$1")
open_work "$2"
mapfile -t devs < <(realpath -m -- "${@:3}")
read -ra weights <<<"$WEIGHTS"
training+=(--arch "rtv_transformer$suffix" --encoder-layers "$ENCODER_LAYERS" --weight-decay 0.1)
training+=(--no-terms-share 0.35)
# glibc would hand each large tensor back to the system, and fault it in again: a fifth of the time.
malloc=glibc.malloc
export GLIBC_TUNABLES=$malloc.hugetlb=1:$malloc.mmap_threshold=$((1 << 31)):$malloc.trim_threshold=$((1 << 33))

# mix PAIRS_DIR FLAGS...
mix() {
  python3 "$here/mix.py" "$1" "$out" "${@:2}"
}

# join_dev PREFIX...: one validation set, with the terms of each PREFIX.dense.rtv that there is.
join_dev() {
  local prefix terms
  for prefix; do
    terms=$prefix.dense.rtv
    awk 1 "$prefix.ja" >>"$out/dev.ja"
    awk 1 "$prefix.en" >>"$out/dev.en"
    if [[ -e $terms ]]; then
      rtv order "$prefix.ja" --rtv-file "$terms" --rtv-order given
    else
      awk '{ print "" }' "$prefix.ja"
    fi >>"$out/dev.rtv"
  done
}

# dev_bleu CHECKPOINT DATA PREFIX...: the mean over the dev sets, through `rtv translate`.
dev_bleu() {
  local prefix terms
  rtv export "$1" --data "$2" --out "$out/model"
  for prefix in "${@:3}"; do
    terms=$prefix.dense.rtv
    [[ -e $terms ]] || terms=
    rtv translate "$prefix.ja" --model "$out/model" ${terms:+--rtv-file "$terms"} -o "$saved/output"
    rtv score "$saved/output" --ref "$prefix.en" --json >>"$out/scores.jsonl"
  done
  python3 -c 'import json, statistics, sys
print(round(statistics.fmean(json.loads(line)["bleu"] for line in sys.stdin), 2))' \
    <"$out/scores.jsonl" >"$out/bleu"
}

step corpus mix "$pairs" --weights "${weights[@]}" --dictionary "$DICTIONARY" --seed "$SEED" \
  ${KYOTO:+--kyoto "$(realpath -m -- "$KYOTO")"}
step dev join_dev "${devs[@]}"
step data prepare --train "$steps/corpus/train" --valid "$steps/dev/dev" \
  --vocab-text "$steps/corpus/vocabulary" --vocab-size "$VOCAB_SIZE" \
  --source-vocab-size "$SOURCE_VOCAB_SIZE"

# The rate stays level, so that the run can go on for as long as it gains. Each pass starts from
# the mean of the last checkpoints, and the one after the last gain lets the rate fall to 0.
start=(${RTV_FROM:+--rtv-layers-from "$RTV_FROM"})
best=-1
for ((pass = 1; pass <= MOST_PASSES; pass++)); do
  step "pass-$pass" train "$steps/data" "$UPDATES" "$BATCHES" "$AVERAGE" "${training[@]}" \
    "${start[@]}" --end-learning-rate "$LR" --seed $((SEED + pass))
  start=(--finetune-from-model "$steps/pass-$pass/model.pt")
  step "dev-$pass" dev_bleu "$steps/pass-$pass/model.pt" "$steps/data" "${devs[@]}"
  bleu=$(<"$steps/dev-$pass/bleu")
  echo "Dev BLEU after pass $pass: $bleu"
  awk "BEGIN { exit !($bleu >= $best + $LEAST_GAIN) }" || break
  best=$bleu
done
step last-pass train "$steps/data" "$UPDATES" "$BATCHES" 1 "${training[@]}" "${start[@]}"
step model tune_and_export "$steps/last-pass/model.pt" "$steps/data" --beam "$BEAM"
echo "The model is $steps/model"
