"""Restricted translation: every given target-side term is in the output."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from rtv_fairseq.errors import RtvError

if TYPE_CHECKING:
    from rtv_fairseq.translator import Translator

__all__ = ["BUNDLED", "RtvError", "Translator"]

BUNDLED = Path(__file__).with_name("bundled")  # the bundled model's folder


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that scoring and file handling start quickly.
    if name == "Translator":
        from rtv_fairseq.translator import Translator

        return Translator
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
