#!/usr/bin/env bash
# Train LeCA with the sizes, optimiser and budget of the Kyoto recipe, on its data folder.
set -euo pipefail
[[ $# == 1 ]] || { echo "usage: $0 WORK_DIR" >&2; exit 2; }
work=$1
source "$(dirname "$0")/../../examples/kyoto_ja_en/common.sh"

one_pass leca --user-dir "$root/benchmarks/leca" --arch leca "${small[@]}"
