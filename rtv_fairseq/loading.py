"""The engine for whatever a user gives as a model."""

import json
import os
import re
from pathlib import Path

from rtv_fairseq.assets import MANIFEST, reading
from rtv_fairseq.engines.engine import Engine
from rtv_fairseq.errors import RtvError, needing_extra
from rtv_fairseq.exported.folder import load_engine, open_model
from rtv_fairseq.runtime.hardware import Hardware
from rtv_fairseq.text.files import PathLike
from rtv_fairseq.text.words import base_language

_HUB_NAME = re.compile(r"\w[-\w]*/\w[-\w.]*", re.ASCII)


def _is_of_hugging_face(model: PathLike) -> bool:
    """A mistyped path into a folder that exists is not sent to the Hub as a name."""
    path = Path(model)
    if path.exists():
        return (path / "config.json").is_file() and not (path / MANIFEST).exists()
    return isinstance(model, str) and bool(_HUB_NAME.fullmatch(model)) and not path.parent.is_dir()


def _is_converted(model: PathLike) -> bool:
    if not (manifest := Path(model, MANIFEST)).is_file():
        return False
    with reading(manifest):
        return "converted" in json.loads(manifest.read_bytes())


def open_engine(
    model: PathLike | None, languages: tuple[str | None, str | None], hardware: Hardware
) -> Engine:
    """The bundled model, where none is given."""
    if model is not None and ((is_converted := _is_converted(model)) or _is_of_hugging_face(model)):
        with needing_extra("pretrained", f"{model} is another maker's model"):
            from rtv_fairseq.pretrained.cache import converted
            from rtv_fairseq.pretrained.folder import load_converted

            folder = Path(model) if is_converted else converted(os.fspath(model), hardware.exact)
            return load_converted(folder, os.fspath(model), languages, hardware)
    assets = open_model(model)
    own = assets.source_lang, assets.target_lang
    if any(
        code and base_language(code) != base_language(o)
        for code, o in zip(languages, own, strict=True)
    ):
        raise RtvError(f"{model or 'The bundled model'} translates {' to '.join(own)} only.")
    return load_engine(assets, hardware)
