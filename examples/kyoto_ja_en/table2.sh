#!/usr/bin/env bash
# The paper's Table 2 on Kyoto test, from the checkpoints that train.sh left in WORK_DIR.
set -euo pipefail
[[ $# == 3 ]] || { echo "usage: $0 KYOTO_DIR WORK_DIR TERM_FILE" >&2; exit 2; }
kyoto=$1 work=$2 terms=$3
source "$(dirname "$0")/common.sh"
out=$work/table2-$(basename "$terms")
mkdir -p "$out"

# generate NAME MODEL FLAGS...
generate() {
  fairseq-generate "$data" "${plugin[@]}" --path "$work/$2.pt" "${@:3}" | finished_text >"$out/$1.en"
}

# row NAME LABEL
row() {
  rtv score "$out/$1.en" --ref "$kyoto/kyoto-test.en" --rtv-file "$terms" | awk -v label="$2" '
    { score[$1] = $2 }
    END {
      printf "| %s | %.2f | %.3f | %.2f | %.3f | %.2f | %.2f |\n", label, score["bleu"],
        score["consistency"], score["final"], score["ribes"], score["tau"], score["length"]
    }'
}

generate transformer transformer --beam 4 --lenpen 0.6 --max-len-a 2.5 --max-len-b 15 --max-tokens 2000
paste "$out/transformer.en" "$terms" | tr '\t' ' ' >"$out/appended.en"
generate free recoversat
for order in random sorted oracle; do
  generate "$order" recoversat --rtv-file "$terms" --rtv-order "$order"
  generate "$order-drop" recoversat --rtv-file "$terms" --rtv-order "$order" --rtv-allow-drop
done

echo '| system | BLEU | consistency | final | RIBES | tau | length |'
echo '| --- | --- | --- | --- | --- | --- | --- |'
row transformer Transformer
row appended '+ terms appended'
row free RecoverSAT
for order in random sorted oracle; do
  row "$order-drop" "+ forced, $order order, \`--rtv-allow-drop\`"
done
for order in random sorted oracle; do
  row "$order" "+ forced, $order order, with the guarantee"
done
