"""Reading fairseq checkpoints without running what they hold."""

import argparse
import pickle
from typing import Any

import torch

from rtv_fairseq.errors import RtvError
from rtv_fairseq.text.files import PathLike

# fairseq checkpoints hold a Namespace. Allowing it keeps `weights_only` loading on.
torch.serialization.add_safe_globals([argparse.Namespace])


def read_checkpoint(path: PathLike) -> dict[str, Any]:
    try:
        checkpoint: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
    except OSError as error:
        raise RtvError(f"Cannot read {path}: {error.strerror}.") from None
    except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, ValueError):
        raise RtvError(
            f"{path} is not a checkpoint, is damaged, or holds more than weights and settings."
        ) from None
    if not isinstance(checkpoint, dict) or not {"model", "cfg"} <= checkpoint.keys():
        raise RtvError(f"{path} is not a fairseq checkpoint.")
    return checkpoint
