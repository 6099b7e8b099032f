"""`rtv score`."""

import json
from argparse import Namespace
from dataclasses import asdict

from rtv_fairseq.scoring.corpus import score_corpus
from rtv_fairseq.terms.term_file import read_terms
from rtv_fairseq.text.files import read_lines, require_same_length

_DIGITS = {"bleu": 2, "consistency": 4, "final": 4, "ribes": 6}


def run(args: Namespace) -> None:
    language = {"ja-mecab": "ja", "zh": "zh"}.get(args.tokenize, "en")
    outputs, references = read_lines(args.hyp, language), read_lines(args.ref, language)
    require_same_length(args.hyp, outputs, args.ref, references)
    terms = (
        read_terms(args.rtv_file, len(outputs), args.hyp, ("", language))
        if args.rtv_file
        else [[]] * len(outputs)
    )
    scores = asdict(score_corpus(outputs, references, terms, args.tokenize))
    if args.amfm:
        from rtv_fairseq.scoring.amfm import AmFm

        scores |= AmFm(args.amfm, args.tokenize)(outputs, references)._asdict()
    if args.json:
        print(json.dumps(scores))
        return
    for name, value in scores.items():
        shown = f"{value:.{_DIGITS.get(name, 3)}f}" if isinstance(value, float) else value or "-"
        print(f"{name:<12} {shown}")
