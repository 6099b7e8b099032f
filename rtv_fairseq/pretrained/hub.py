"""Downloading the model that the user has named from huggingface.co."""

import os
import shutil
from pathlib import Path

from rtv_fairseq.errors import RtvError
from rtv_fairseq.pretrained.hugging_face import read_config

_SETTINGS = ["*.json", "*.spm", "*.model"]
_WEIGHTS = ["model*.safetensors", "model.safetensors.index.json"]
_CONVERTER = "SFconvertbot"  # the Hub's own, which offers safetensors for older models


def _converted_revision(name: str) -> str | None:
    import huggingface_hub

    offers = huggingface_hub.get_repo_discussions(
        name, author=_CONVERTER, discussion_type="pull_request"
    )
    return next((offer.git_reference for offer in offers), None)


def download(name: str, folder: Path) -> None:
    """Its settings, tokenisers and safetensors: no code and no pickle."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub

    def fetch(patterns: list[str], revision: str | None = None) -> None:
        snapshot = huggingface_hub.snapshot_download(
            name, revision=revision, allow_patterns=patterns, ignore_patterns="*/*"
        )
        for pattern in patterns:
            for file in Path(snapshot).glob(pattern):
                shutil.copyfile(file, folder / file.name)

    try:
        fetch(_SETTINGS)
        read_config(folder, name)  # before the large files
        fetch(_WEIGHTS)
        if not any(folder.glob(_WEIGHTS[0])) and (revision := _converted_revision(name)):
            fetch(_WEIGHTS, revision)
    except RtvError:
        raise
    except Exception as error:  # the Hub's client and its HTTP library have no common kind
        cause = str(error).strip().partition("\n")[0]
        raise RtvError(f"There is no folder {name}, and it cannot be downloaded: {cause}") from None
