"""Copy a checkpoint in half precision, without its optimiser's state or its machine's paths."""

import sys
from argparse import Namespace
from pathlib import PurePath
from typing import Any

import torch

from rtv_fairseq.tasks.checkpoints import read_checkpoint


def without_paths(value: Any) -> Any:
    if isinstance(value, Namespace):
        return Namespace(**without_paths(vars(value)))
    if isinstance(value, dict):
        return {key: without_paths(item) for key, item in value.items()}
    return PurePath(value).name if isinstance(value, str) and value.startswith("/") else value


def main(source: str, target: str) -> None:
    checkpoint = read_checkpoint(source)
    checkpoint.pop("last_optimizer_state", None)
    halves: dict[int, torch.Tensor] = {}  # tied weights stay one tensor
    for name, weight in checkpoint["model"].items():
        if weight.is_floating_point():
            checkpoint["model"][name] = halves.setdefault(weight.data_ptr(), weight.half())
    checkpoint["cfg"] = without_paths(checkpoint["cfg"])
    torch.save(checkpoint, target)


if __name__ == "__main__":
    main(*sys.argv[1:])
