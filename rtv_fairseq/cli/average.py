"""`rtv average`."""

from argparse import Namespace

import torch

from rtv_fairseq.cli.streams import output
from rtv_fairseq.tasks.checkpoints import average_checkpoints


def run(args: Namespace) -> None:
    with output(args.output, args.checkpoints) as file:
        torch.save(average_checkpoints(args.checkpoints), file)
