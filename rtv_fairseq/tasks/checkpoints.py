"""Reading and averaging fairseq checkpoints, without running what they hold."""

import argparse
import pickle
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from rtv_fairseq.errors import RtvError
from rtv_fairseq.text.files import PathLike


class _Meter:
    """Stands in for the training statistics that older releases of fairseq stored as objects."""


# fairseq checkpoints hold a Namespace. Allowing it keeps `weights_only` loading on.
torch.serialization.add_safe_globals([argparse.Namespace])
_OLD_METERS = [(_Meter, f"fairseq.meters.{kind}Meter") for kind in ("Average", "Time", "Stopwatch")]
torch.serialization.add_safe_globals(_OLD_METERS)  # type: ignore[arg-type]


def read_checkpoint(path: PathLike) -> dict[str, Any]:
    try:
        checkpoint: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
    except OSError as error:
        raise RtvError(f"Cannot read {path}: {error.strerror}.") from None
    except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, ValueError):
        raise RtvError(
            f"{path} is not a checkpoint, is damaged, or holds more than weights and settings."
        ) from None
    keys = checkpoint.keys() if isinstance(checkpoint, dict) else set()
    if "model" not in keys or not keys & {"cfg", "args"}:
        raise RtvError(f"{path} is not a fairseq checkpoint.")
    return checkpoint


def flat_flags(config: Any) -> argparse.Namespace:
    """A model's or a task's settings as flags, whether hydra or the command line gave them."""
    if isinstance(config, argparse.Namespace):
        return config
    flags: dict[str, Any] = {}
    for name, value in dict(config or {}).items():
        parts = value.items() if isinstance(value, Mapping) else ()
        flags |= {f"{name}_{key}": part for key, part in parts} or {name: value}
    given = {name: value for name, value in flags.items() if value is not None}
    return argparse.Namespace(**{"arch": flags.get("_name"), **given})


def stored_flags(checkpoint: Mapping[str, Any], part: str) -> argparse.Namespace:
    """Those of the `model` or the `task`."""
    return flat_flags(checkpoint.get("args") or (checkpoint.get("cfg") or {}).get(part))


def size_difference(given: Mapping[str, Tensor], own: Mapping[str, Tensor]) -> str | None:
    for name in sorted(own.keys() | given.keys()):
        shapes = [tuple(w[name].shape) if name in w else "absent" for w in (given, own)]
        if shapes[0] != shapes[1]:
            return f"its {name} is {shapes[0]}, and ours is {shapes[1]}"
    return None


def average_checkpoints(paths: Sequence[PathLike]) -> dict[str, Any]:
    """The last checkpoint with the mean of their weights, and without its optimiser's state."""
    checkpoint = read_checkpoint(paths[-1])
    checkpoint.pop("last_optimizer_state", None)
    own = checkpoint["model"]
    sums = {name: weight.double() for name, weight in own.items() if weight.is_floating_point()}
    for path in paths[:-1]:
        other = read_checkpoint(path)["model"]
        if size_difference(other, own) or not all(
            other[n].equal(own[n]) for n in own.keys() - sums
        ):
            raise RtvError(f"{path} has other sizes or vocabularies than {paths[-1]}.")
        for name, total in sums.items():
            total += other[name]
    for name, total in sums.items():
        own[name].copy_(total / len(paths))  # in place, so that tied weights stay one tensor
    return checkpoint
