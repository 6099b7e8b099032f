# shellcheck shell=bash disable=SC2154
# The paper's tables and figure, and the file to submit.

# report SCRIPT FLAGS...
report() {
  python3 "$1" table1 "${@:2}" >"$out/table1.md"
  python3 "$1" table2 "${@:2}" >"$out/table2.md"
  python3 "$1" figure1 "${@:2}" >"$out/figure1.png"
  cp "$steps/test-rtv-beam/output.en" "$out/submission.en"
}

step results report "$stages/results.py" --ref "$test.en" --rtv-file "$test_terms" \
  --training-text "$steps/first-half/train.en" --beam "$BEAM" --segments "${segments[@]}" \
  --systems "${systems[@]}"
for file in table1.md table2.md figure1.png submission.en; do
  cp "$steps/results/$file" "$work/.$file"
  mv "$work/.$file" "$work/$file"
done
cat "$work/table2.md"
