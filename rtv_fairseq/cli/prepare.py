"""`rtv prepare`."""

from argparse import Namespace

from rtv_fairseq.corpus.prepare import prepare


def run(args: Namespace) -> None:
    prefixes = {
        split: given for split in ("train", "valid", "test") if (given := vars(args)[split])
    }
    prepare(prefixes, (args.source_lang, args.target_lang), args.out, args.vocab_size, args.reuse)
