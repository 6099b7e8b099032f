"""One of our models from a checkpoint, without the task that trained it."""

from typing import Any

from fairseq.models import ARCH_CONFIG_REGISTRY, ARCH_MODEL_REGISTRY

from rtv_fairseq.assets import Assets
from rtv_fairseq.errors import RtvError
from rtv_fairseq.models.base import RestrictedModel
from rtv_fairseq.tasks.checkpoints import stored_flags
from rtv_fairseq.text.files import PathLike


def model_of(checkpoint: dict[str, Any], name: PathLike, assets: Assets) -> RestrictedModel:
    args = stored_flags(checkpoint, "model")
    kind = ARCH_MODEL_REGISTRY.get(args.arch, object)
    if not issubclass(kind, RestrictedModel):
        raise RtvError(f"{name} holds a {args.arch} model, not recoversat or rtv_transformer.")
    ARCH_CONFIG_REGISTRY[args.arch](args)
    model: RestrictedModel = kind(args, assets)  # type: ignore[call-arg]
    model.load_state_dict(checkpoint["model"])
    return model.eval()
