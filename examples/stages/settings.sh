# shellcheck shell=bash disable=SC2034
# The settings, which come from the environment, and each SIZE's defaults. README.md explains them.

width=(--encoder-embed-dim 512 --encoder-attention-heads 8 --decoder-attention-heads 8)
layers=(--encoder-layers 6 --decoder-layers 6)
pre_norm=(--encoder-normalize-before --decoder-normalize-before)
optimiser=(--optimizer muon --weight-decay 0.05 --clip-norm 1 --lr-scheduler polynomial_decay)

case ${SIZE:=paper} in
  paper)
    : "${VOCAB_SIZE:=4000}" "${UPDATES:=100000}" "${MAX_TOKENS:=3125}" "${BATCHES:=8}"
    : "${LR:=0.0007}" "${WARMUP:=4000}" "${DROPOUT:=0.1}" "${AVERAGE:=5}" "${SAVE_EVERY:=1500}"
    optimiser=(--optimizer adam --adam-betas '(0.9,0.98)' --adam-eps 1e-9 --lr-scheduler inverse_sqrt)
    suffix='' baseline_ffn=2048 encoder_ffn=512 pre_norm=() sorted_lines=10000
    ;;
  small)
    : "${VOCAB_SIZE:=8000}" "${UPDATES:=1787}" "${MAX_TOKENS:=4096}" "${BATCHES:=2}"
    : "${LR:=0.003}" "${WARMUP:=150}" "${DROPOUT:=0}" "${AVERAGE:=1}" "${SAVE_EVERY:=200}"
    width=(--encoder-embed-dim 256 --encoder-attention-heads 4 --decoder-attention-heads 4)
    layers=(--encoder-layers 4 --decoder-layers 2)
    suffix=_small baseline_ffn=1024 encoder_ffn=1024 sorted_lines=2000
    ;;
  tiny)
    : "${VOCAB_SIZE:=4000}" "${UPDATES:=120}" "${MAX_TOKENS:=400}" "${BATCHES:=2}"
    : "${LR:=0.01}" "${WARMUP:=10}" "${DROPOUT:=0}" "${AVERAGE:=2}" "${SAVE_EVERY:=50}" "${BEAM:=2}"
    width=(--encoder-embed-dim 64 --encoder-attention-heads 4 --decoder-attention-heads 4)
    layers=(--encoder-layers 2 --decoder-layers 2)
    suffix=_tiny baseline_ffn=256 encoder_ffn=128 sorted_lines=250
    ;;
  *) fail "SIZE must be paper, small or tiny, not '$SIZE'." ;;
esac

: "${TRANSFORMER_UPDATES:=$UPDATES}" "${RECOVERSAT_UPDATES:=$UPDATES}" "${RTV_UPDATES:=$UPDATES}"
: "${SEGMENTS:=10 14 21 29}" "${BEAM:=10}" "${SEED:=1}" "${RANKS:=1}"
: "${SHARD_LINES:=$sorted_lines}"
read -ra segments <<<"${SEGMENTS//,/ }"

for name in VOCAB_SIZE UPDATES {TRANSFORMER,RECOVERSAT,RTV,LARGER_K}_UPDATES {REFINE,DISTIL}_PAIRS \
  MAX_TOKENS BATCHES WARMUP AVERAGE SAVE_EVERY BEAM SEED RANKS SHARD_LINES; do
  [[ ${!name:-1} =~ ^[1-9][0-9]*$ ]] || fail "$name must be a whole number from 1, not '${!name}'."
done
[[ ${segments[*]} =~ ^([1-9][0-9]* ?)+$ ]] || fail "SEGMENTS must be like '10 14', not '$SEGMENTS'."
((BEAM <= 64)) || fail "BEAM must be at most 64, not $BEAM."
((BATCHES % RANKS == 0)) || fail "BATCHES ($BATCHES) must be a multiple of RANKS ($RANKS)."
((SHARD_LINES % sorted_lines == 0)) || fail "SHARD_LINES must be a multiple of $sorted_lines."
for name in REUSE {TRANSFORMER,RECOVERSAT,RTV}_FROM; do
  [[ -n ${!name:-} ]] || continue
  [[ -e ${!name} ]] || fail "$name: there is no ${!name}."
  printf -v "$name" %s "$(realpath -- "${!name}")"
done

case ${LAUNCH:=torchrun} in
  torchrun) launcher=(torchrun --standalone --nproc-per-node "$RANKS" --no-python) ;;
  srun) launcher=(srun --ntasks "$RANKS" --kill-on-bad-exit) ;;
  *) read -ra launcher <<<"$LAUNCH" ;;
esac
[[ $LAUNCH == torchrun && $RANKS == 1 ]] && launcher=()

training=(
  --criterion label_smoothed_cross_entropy --label-smoothing 0.1 --dropout "$DROPOUT" --seed "$SEED"
  "${optimiser[@]}" --lr "$LR" --warmup-updates "$WARMUP" --max-tokens "$MAX_TOKENS"
  --save-interval-updates "$SAVE_EVERY"
)
transformer_sizes=("${width[@]}" "${layers[@]}" "${pre_norm[@]}" --share-decoder-input-output-embed)
transformer_search=(--beam 4 --lenpen 0.6 --max-len-a 2.5 --max-len-b 15 --max-tokens 2000)
