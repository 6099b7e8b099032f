"""`rtv prepare`."""

from argparse import Namespace

from rtv_fairseq.corpus.prepare import prepare


def run(args: Namespace) -> None:
    splits = {split: given for split in ("train", "valid", "test") if (given := vars(args)[split])}
    sizes = args.source_vocab_size or args.vocab_size, args.vocab_size
    languages = args.source_lang, args.target_lang
    prepare(splits, languages, args.out, sizes, args.vocab_text, args.reuse)
