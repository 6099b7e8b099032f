#!/usr/bin/env bash
# The paper's Table 2 on Kyoto test, from the checkpoints that train.sh left in WORK_DIR.
set -euo pipefail
[[ $# == 3 ]] || { echo "usage: $0 KYOTO_DIR WORK_DIR TERM_FILE" >&2; exit 2; }
kyoto=$1 work=$2 terms=$(realpath -m -- "$3")
source "$(dirname "$0")/common.sh"

transformer_outputs "$data" "$work/transformer.pt" "$terms"
recoversat_outputs "$data" "$work/recoversat.pt" "$terms" 10
python3 "$stages/results.py" table2 --ref "$kyoto/kyoto-test.en" --rtv-file "$terms" \
  --segments 10 --systems "${systems[@]}"
