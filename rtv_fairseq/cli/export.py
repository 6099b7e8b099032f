"""`rtv export`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from fairseq.models import ARCH_MODEL_NAME_REGISTRY

from rtv_fairseq.assets import Assets
from rtv_fairseq.errors import needing_extra
from rtv_fairseq.exported.export import write_model
from rtv_fairseq.models.loading import model_of
from rtv_fairseq.tasks.checkpoints import read_checkpoint, stored_flags
from rtv_fairseq.tasks.data_folder import DataFolder
from rtv_fairseq.text.files import new_folder


def _export_stock(args: Namespace, checkpoint: dict[str, Any], folder: Path) -> None:
    with needing_extra("pretrained", f"{args.checkpoint} is a stock Transformer"):
        from rtv_fairseq.pretrained.stock_fairseq import convert
    task = vars(stored_flags(checkpoint, "task"))
    languages = [vars(args)[name] or task.get(name) for name in ("source_lang", "target_lang")]
    data = DataFolder.open(args.data, languages, args.sentencepiece_model or ())
    flags = stored_flags(checkpoint, "model")
    convert(flags, checkpoint["model"], data.path, data.languages, data.tokenizers, folder)


def run(args: Namespace) -> None:
    checkpoint = read_checkpoint(args.checkpoint)
    with new_folder(args.out) as folder:
        if ARCH_MODEL_NAME_REGISTRY.get(stored_flags(checkpoint, "model").arch) == "transformer":
            _export_stock(args, checkpoint, folder)
        else:
            model = model_of(checkpoint, args.checkpoint, assets := Assets(args.data))
            write_model(model.network, model.search, assets, folder)
