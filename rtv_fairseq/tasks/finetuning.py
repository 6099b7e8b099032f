"""Starting from a trained model: `--finetune-from-model` and `--rtv-layers-from`."""

import logging
import os
from typing import Any

from safetensors.torch import load_file
from torch import Tensor

from rtv_fairseq.assets import Assets
from rtv_fairseq.errors import RtvError
from rtv_fairseq.exported.folder import WEIGHTS, open_model, verify
from rtv_fairseq.tasks.checkpoints import read_checkpoint, size_difference
from rtv_fairseq.training.transfer import carried_over

logger = logging.getLogger(__name__)


def _exported(folder: str, model: Any) -> tuple[Assets, dict[str, Tensor]]:
    if not hasattr(model, "network"):
        raise RtvError(f"{folder} is a folder. This architecture starts from a checkpoint.")
    verify(exported := open_model(folder))
    # The one size that the weights' shapes do not always show.
    if (heads := exported.manifest["network"]["heads"]) != model.network.config.heads:
        raise RtvError(f"{folder} has {heads} attention heads. Give its own --arch and sizes.")
    return exported, load_file(exported.folder / WEIGHTS)


def _state(weights: dict[str, Tensor], checksum: Tensor) -> dict[str, Tensor]:
    named = {f"network.{name}": weight for name, weight in weights.items()}
    return {"vocabulary_checksum": checksum, **named}


def _load(state: dict[str, Tensor], path: str, model: Any) -> None:
    model.upgrade_state_dict(state)
    if difference := size_difference(state, model.state_dict()):
        raise RtvError(f"{path} does not fit this model: {difference}. Give its --arch and sizes.")
    model.load_state_dict(state)
    logger.info("took the starting weights from %s", path)


def is_resuming(save_dir: str) -> bool:
    return os.path.exists(os.path.join(save_dir, "checkpoint_last.pt"))


def start_from(path: str, model: Any) -> None:
    """fairseq would pass over a folder in silence, and hide why a checkpoint does not fit."""
    if os.path.isdir(path):
        exported, weights = _exported(path, model)
        _load(_state(weights, model.checksum_of(exported)), path, model)
    elif hasattr(model, "network"):
        _load(read_checkpoint(path)["model"], path, model)


def take_layers_from(folder: str, model: Any, assets: Assets) -> None:
    exported, old = _exported(folder, model)
    weights = carried_over(old, exported, model.network, assets)
    _load(_state(weights, model.vocabulary_checksum), folder, model)
