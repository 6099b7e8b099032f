#!/usr/bin/env bash
# The paper's experiment on the Kyoto corpus: see README.md.
set -euo pipefail
[[ $# == 2 ]] || { echo "usage: $0 KYOTO_DIR WORK_DIR" >&2; exit 2; }
source "$(dirname "$0")/../stages/commands.sh"
kyoto=$(realpath -m -- "$1")
open_work "$2"

step ranked clean "$kyoto/kyoto-train" --rank

ranked=$steps/ranked/train dev=$kyoto/kyoto-dev test=$kyoto/kyoto-test
dev_terms=$dev.${TERM_LIST:-dense.rtv} test_terms=$test.${TERM_LIST:-dense.rtv}
source "$stages/all.sh"
