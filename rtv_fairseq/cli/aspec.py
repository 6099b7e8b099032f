"""`rtv aspec`."""

from argparse import Namespace

from rtv_fairseq.corpus.aspec import unpack_aspec


def run(args: Namespace) -> None:
    unpack_aspec(args.aspec, args.out)
