# shellcheck shell=bash disable=SC2034
# The one-pass training that the compared models share. The caller sets `work`.

# One pass is 3,574 updates of one batch.
SIZE=small BATCHES=1 RANKS=1 SAVE_EVERY=400
: "${UPDATES:=3574}"
source "$(dirname "${BASH_SOURCE[0]}")/../stages/commands.sh"
open_work "${work:?}"
data=$work/data
small=("${transformer_sizes[@]}" --encoder-ffn-embed-dim "$encoder_ffn")

# one_pass NAME FLAGS...: makes $work/NAME.pt. Stopped and run again, it goes on from its last save.
one_pass() {
  local out=$work/$1 saved=$work/$1
  [[ ! -e $out.pt ]] || return 0
  mkdir -p "$out"
  train "$data" "$UPDATES" 1 1 "${training[@]}" --max-epoch 1 "${@:2}"
  mv "$out/model.pt" "$out.pt"
}
