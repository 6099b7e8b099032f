"""`--finetune-from-model` for our models, from a checkpoint or from an exported model."""

import logging
import os
from typing import Any

from safetensors.torch import load_file
from torch import Tensor

from rtv_fairseq.errors import RtvError
from rtv_fairseq.exported.folder import WEIGHTS, open_model, verify
from rtv_fairseq.tasks.checkpoints import read_checkpoint, size_difference

logger = logging.getLogger(__name__)


def _exported_state(folder: str, model: Any) -> dict[str, Tensor]:
    verify(exported := open_model(folder))
    # The one size that the weights' shapes do not always show.
    if (heads := exported.manifest["network"]["heads"]) != model.network.config.heads:
        raise RtvError(f"{folder} has {heads} attention heads. Give its own --arch and sizes.")
    weights = load_file(exported.folder / WEIGHTS)
    return {
        "vocabulary_checksum": model.checksum_of(exported),
        **{f"network.{name}": weight for name, weight in weights.items()},
    }


def start_from(path: str, model: Any, save_dir: str) -> None:
    """fairseq would pass over a folder in silence, and hide why a checkpoint does not fit."""
    if os.path.exists(os.path.join(save_dir, "checkpoint_last.pt")):
        return  # the run is resuming
    is_folder = os.path.isdir(path)
    if not hasattr(model, "network"):
        if is_folder:
            raise RtvError(f"{path} is a folder. This architecture starts from a checkpoint.")
        return
    state = _exported_state(path, model) if is_folder else read_checkpoint(path)["model"]
    model.upgrade_state_dict(state)
    if difference := size_difference(state, model.state_dict()):
        raise RtvError(f"{path} does not fit this model: {difference}. Give its --arch and sizes.")
    model.load_state_dict(state)
    logger.info("took the starting weights from %s", path)
