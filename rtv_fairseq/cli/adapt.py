"""`rtv adapt`."""

import logging
from argparse import Namespace

from rtv_fairseq.adaptation.adapt import adapt


def run(args: Namespace) -> None:
    logging.getLogger("rtv_fairseq.tuning").setLevel(logging.WARNING)
    print(adapt(args.memories, args.out, args.model, args.minutes))
