"""Converting a stock fairseq Transformer, with its own dictionaries and SentencePiece models."""

import shutil
import tempfile
from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from ctranslate2.converters import FairseqConverter
from fairseq.models import ARCH_CONFIG_REGISTRY

from rtv_fairseq.assets import reading
from rtv_fairseq.errors import RtvError
from rtv_fairseq.pretrained.folder import Converted, write_manifest
from rtv_fairseq.text.vocabulary import Vocabulary

_DEFAULT_POSITIONS = 1_024


def _copy_dictionaries(data: Path, languages: Sequence[str], scratch: Path) -> None:
    for language in languages:
        own, joined = data / f"dict.{language}.txt", data / "dict.txt"
        if not (own.is_file() or joined.is_file()):
            raise RtvError(
                f"{data} has no {own.name}. Give the folder of its dictionaries as --data."
            )
        shutil.copyfile(own if own.is_file() else joined, scratch / own.name)


def convert(
    args: Namespace,
    weights: Mapping[str, Any],
    data: Path,
    languages: Sequence[str],
    tokenizers: Sequence[Path],
    folder: Path,
) -> None:
    """`args` are the model's flags. `tokenizers` are the source's and the target's."""
    args = Namespace(**vars(args))
    ARCH_CONFIG_REGISTRY[args.arch](args)
    # The checkpoint must not choose what is imported, or which other files are read.
    vars(args).update(
        task="translation", user_dir=None, encoder_embed_path=None, decoder_embed_path=None
    )
    with tempfile.TemporaryDirectory() as scratch:
        _copy_dictionaries(data, languages, Path(scratch))
        torch.save({"args": args, "model": dict(weights)}, checkpoint := f"{scratch}/model.pt")
        try:
            FairseqConverter(checkpoint, scratch, *languages).convert(str(folder), force=True)
        except (ValueError, RuntimeError, AssertionError) as error:
            cause = " ".join(str(error).split())[:300]
            raise RtvError(
                f"The model and the dictionaries of {data} do not convert: {cause}"
            ) from None
    names = ["source.spm", "target.spm"]
    for path, name in zip(tokenizers, names, strict=True):
        if not path.is_file():
            raise RtvError(f"There is no SentencePiece model {path}.")
        with reading(path):
            (folder / name).write_bytes(Vocabulary(path.read_bytes()).model)
    positions = (getattr(args, f"max_{side}_positions", None) for side in ("source", "target"))
    longest = min(count or _DEFAULT_POSITIONS for count in positions) - 1
    write_manifest(folder, Converted("fairseq", names, longest, [list(languages)]))
