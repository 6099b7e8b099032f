"""Restricted translation: every given target-side term is in the output."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rtv_fairseq.errors import RtvError

if TYPE_CHECKING:
    from rtv_fairseq.translator import Translator

__all__ = ["BUNDLED", "RtvError", "Translator"]

BUNDLED = Path(__file__).with_name("bundled")  # the bundled model's folder

# ONNX Runtime reports to its maker, and stores a device identifier, unless this is set before it
# loads. It is set here because torch's exporter may load it too.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that scoring and file handling start quickly.
    if name == "Translator":
        from rtv_fairseq.translator import Translator

        return Translator
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
