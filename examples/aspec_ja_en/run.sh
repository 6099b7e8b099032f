#!/usr/bin/env bash
# Every table and figure of Kondo et al. (2021), with rtv_transformer beside them: see README.md.
set -euo pipefail
[[ $# == 2 ]] || { echo "usage: $0 ASPEC_DIR WORK_DIR" >&2; exit 2; }
source "$(dirname "$0")/../stages/commands.sh"
aspec=$(realpath -m -- "$1")
open_work "$2"

# read_aspec INPUT...: the folders and term files of $aspec.
read_aspec() {
  rtv aspec "$aspec" --out "$out"
}
step corpus read_aspec "$aspec"/{train,dev,test,dev.dic.en,test.dic.en}
step ranked clean "$steps/corpus/train"

ranked=$steps/ranked/train dev=$steps/corpus/dev test=$steps/corpus/test
dev_terms=$dev-terms.tsv test_terms=$test-terms.tsv
source "$stages/all.sh"
