# shellcheck shell=bash disable=SC2154
# The commands that several stages run, as functions for `step`.

stages=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(cd "$stages/../.." && pwd)
source "$stages/steps.sh"
source "$stages/settings.sh"
plugin=(--user-dir "$root/rtv_fairseq" --task restricted_translation)

on_all_ranks() {
  if ((${#launcher[@]})); then
    "${launcher[@]}" "$stages/rank.sh" "$work/lock" "$RANKS" "$@"
  else
    RANK=0 WORLD_SIZE=1 "$stages/rank.sh" "$work/lock" 1 "$@"
  fi
}

# clean PREFIX FLAGS...
clean() {
  rtv clean "$@" -s ja -t en --out "$out"
}

# prepare FLAGS...
prepare() {
  rtv prepare "$@" -s ja -t en --out "$out"
}

# select_pairs PREFIX FIRST LAST: these lines, as train.ja and train.en.
select_pairs() {
  sed -n "$2,$3p" "$1.ja" >"$out/train.ja"
  sed -n "$2,$3p" "$1.en" >"$out/train.en"
}

# fairseq copies its newest checkpoint to checkpoint_last.pt, and a kill can cut that short.
mend_last_checkpoint() {
  local file
  while IFS= read -r file; do
    if python3 -m zipfile --list "$saved/$file" &>/dev/null; then
      [[ $file == checkpoint_last.pt ]] || cp "$saved/$file" "$saved/checkpoint_last.pt"
      return
    fi
    rm "$saved/$file"
  done < <(find "$saved" -name 'checkpoint*.pt' -printf '%T@ %f\n' | sort -rn | cut -d' ' -f2)
}

# train DATA UPDATES BATCHES AVERAGED FLAGS...: model.pt, the mean of the last checkpoints.
train() {
  local data=$1 updates=$2 batches=$3 averaged=$4 earlier
  shift 4
  [[ $* != *polynomial_decay* ]] || set -- "$@" --total-num-update "$updates"
  mend_last_checkpoint
  # A checkpoint's place in the data is counted for each rank.
  if [[ -e $saved/checkpoint_last.pt && -s $saved/ranks && $(<"$saved/ranks") != "$RANKS" ]]; then
    fail "This model was begun with RANKS=$(<"$saved/ranks"). Finish it so, or remove $saved."
  fi
  echo "$RANKS" >"$saved/ranks"
  rm -f "$saved/meeting"
  on_all_ranks train "$saved/meeting" "$data" "${plugin[@]}" "$@" --max-update "$updates" \
    --update-freq $((batches / RANKS)) --num-workers "${WORKERS:-0}" --log-format simple \
    --save-dir "$saved" --keep-interval-updates "$averaged" \
    --no-epoch-checkpoints --save-interval 1000000 --validate-interval 1000000
  mapfile -t earlier < <(find "$saved" -name 'checkpoint_*_*.pt' ! -name "*_$updates.pt" |
    sort -V | tail -n $((averaged - 1)))
  rtv average "${earlier[@]}" "$saved/checkpoint_last.pt" -o "$out/model.pt"
}

# train_transformer NAME DATA FEED_FORWARD
train_transformer() {
  step "$1" train "$2" "$TRANSFORMER_UPDATES" "$BATCHES" "$AVERAGE" "${training[@]}" \
    --arch transformer "${transformer_sizes[@]}" --encoder-ffn-embed-dim "$3" \
    ${TRANSFORMER_FROM:+--finetune-from-model "$TRANSFORMER_FROM"}
}

# retranslate PREFIX DATA MODEL FLAGS...: the pairs with the model's English, where it gives any.
# A shard is a whole number of fairseq's buffers, so the batches are the same for any shard size.
retranslate() {
  local pairs=$1 data=$2 model=$3 shards=$saved/$SHARD_LINES
  shift 3
  mkdir -p "$shards"
  split --lines "$SHARD_LINES" -d -a 6 --additional-suffix .ja "$pairs.ja" "$shards/"
  on_all_ranks translate "$shards" "$data" "${plugin[@]}" --path "$model" "$@"
  for shard in "$shards"/*.ja; do
    cat "${shard%.ja}.en"
  done | paste - "$pairs.en" | awk -F'\t' '{ print ($1 ~ /[^ ]/ ? $1 : $2) }' >"$out/train.en"
  cp "$pairs.ja" "$out/train.ja"
}

# generate DATA MODEL FLAGS...: output.en, for the test set.
generate() {
  fairseq-generate "$1" "${plugin[@]}" --path "${@:2}" |
    grep -a '^D-' | cut -c3- | sort -s -n -k1,1 | cut -f3- >"$out/output.en"
}

# append_terms TEXT TERM_FILE
append_terms() {
  paste "$1" "$2" | tr '\t' ' ' | sed 's/ *$//' >"$out/output.en"
}

# system NAME FUNCTION ARGUMENT...: a step whose output.en is scored.
systems=()
system() {
  step "$@"
  systems+=("$steps/$1")
}

# transformer_outputs DATA MODEL TERM_FILE
transformer_outputs() {
  system test-transformer generate "$1" "$2" "${transformer_search[@]}"
  system test-appended append_terms "$steps/test-transformer/output.en" "$3"
}

# recoversat_outputs DATA MODEL TERM_FILE K
recoversat_outputs() {
  local order
  system "test-k$4-free" generate "$1" "$2"
  for order in random sorted oracle; do
    system "test-k$4-$order" generate "$1" "$2" --rtv-file "$3" --rtv-order "$order"
    system "test-k$4-$order-drop" generate "$1" "$2" --rtv-file "$3" --rtv-order "$order" \
      --rtv-allow-drop
  done
}

# tune_and_export CHECKPOINT DATA FLAGS...: a model folder. `rtv tune` rewrites its checkpoint.
tune_and_export() {
  cp "$1" "$saved/tuned.pt"
  rtv tune "$saved/tuned.pt" --data "${@:2}"
  rtv export "$saved/tuned.pt" --data "$2" --out "$out"
}
