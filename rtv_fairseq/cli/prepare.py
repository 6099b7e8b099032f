"""`rtv prepare`."""

from argparse import Namespace

from rtv_fairseq.corpus.prepare import Pieces, prepare


def run(args: Namespace) -> None:
    splits = {split: given for split in ("train", "valid", "test") if (given := vars(args)[split])}
    sizes = args.source_vocab_size or args.vocab_size, args.vocab_size
    pieces = Pieces(sizes, args.vocab_text, args.reuse, args.extend_tables)
    prepare(splits, (args.source_lang, args.target_lang), args.out, pieces)
