"""`rtv clean`."""

from argparse import Namespace

from rtv_fairseq.corpus.cleaning import clean


def run(args: Namespace) -> None:
    clean(args.prefix, (args.source_lang, args.target_lang), args.out, args.rank)
