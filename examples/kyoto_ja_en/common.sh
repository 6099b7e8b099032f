# shellcheck shell=bash disable=SC2034
# What every model of the Kyoto recipe shares. The caller sets `work`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
data=${work:?}/data
plugin=(--user-dir "$root/rtv_fairseq" --task restricted_translation)

# One pass over the training set, in batches of 4,096 tokens.
updates=${UPDATES:-3574}
training=(
  --criterion label_smoothed_cross_entropy --label-smoothing 0.1 --dropout 0
  --optimizer muon --lr 0.003 --weight-decay 0.05 --clip-norm 1
  --lr-scheduler polynomial_decay --warmup-updates 150 --total-num-update "$updates"
  --max-tokens 4096 --max-update "$updates" --max-epoch 1 --num-workers 0
  --save-interval-updates 400 --keep-interval-updates 1 --no-epoch-checkpoints
  --log-format simple --log-interval 50
)

# The sizes of recoversat_small and rtv_transformer_small, for a stock Transformer.
small=(
  --encoder-embed-dim 256 --encoder-ffn-embed-dim 1024 --encoder-layers 4 --decoder-layers 2
  --encoder-attention-heads 4 --decoder-attention-heads 4 --share-decoder-input-output-embed
  --encoder-normalize-before --decoder-normalize-before
)

# train NAME FLAGS...: makes $work/NAME.pt. Stopped and run again, it goes on from its last save.
train() {
  local name=$1
  shift
  [[ -e $work/$name.pt ]] && return
  fairseq-train "$data" "${plugin[@]}" "${training[@]}" --save-dir "$work/$name" "$@"
  ln "$work/$name/checkpoint_last.pt" "$work/$name.pt"
}

# The finished text of a fairseq command, in the order of its input.
finished_text() {
  grep -a '^D-' | cut -c3- | sort -s -n -k1,1 | cut -f3-
}
