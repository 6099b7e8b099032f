# shellcheck shell=bash disable=SC2154
# The whole experiment, for a corpus that has been read. The caller sets:
#   ranked                   the prefix of the training pairs, the best aligned first
#   dev, test                prefixes
#   dev_terms, test_terms    term files

# What a run with other settings left is still in $work/store.
rm -f "$work"/{table1.md,table2.md,figure1.png,submission.en} "$steps"/{test-*,recoversat-k*,model,results}
python3 -c 'import matplotlib, nltk, sklearn, rtv_fairseq' 2>/dev/null ||
  fail "python3 lacks what the last stage needs. Install it: pip install '.[recipes]'"

source "$stages/1_vocabularies.sh"
source "$stages/2_refine.sh"
source "$stages/3_transformers.sh"
source "$stages/4_recoversat.sh"
source "$stages/5_rtv_transformer.sh"
source "$stages/6_results.sh"
