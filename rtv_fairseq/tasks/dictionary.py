"""Carrying exact text through fairseq, which passes only ids and space-separated symbols.

What the vocabulary cannot spell travels as bytes, with ids far above those of any dictionary.
"""

import re
from collections.abc import Iterable
from typing import Any

from fairseq.data import Dictionary

from rtv_fairseq.text.vocabulary import SPACE, Vocabulary

_FIRST_BYTE = 1 << 24
_BYTE_SYMBOL = re.compile("<0x([0-9A-F]{2})>")


def _byte_symbol(index: int) -> str:
    return f"<0x{index - _FIRST_BYTE:02X}>"


class TextDictionary(Dictionary):
    def __getitem__(self, index: int) -> str:
        return _byte_symbol(int(index)) if index >= _FIRST_BYTE else str(super().__getitem__(index))

    def index(self, symbol: str) -> int:
        byte = _BYTE_SYMBOL.fullmatch(symbol)
        return _FIRST_BYTE + int(byte[1], 16) if byte else int(super().index(symbol))

    def string(self, tensor: Any, bpe_symbol: Any = None, *args: Any, **kwargs: Any) -> str:
        # `TextCodec` finishes the text, so a `--post-process` given from habit changes nothing.
        tensor = tensor.tolist() if getattr(tensor, "ndim", 0) == 1 else tensor
        return str(super().string(tensor, None, *args, **kwargs))


class TextCodec:
    """Exact text to ids and back. `encode` and `decode` are what fairseq asks of a BPE."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def ids(self, text: str) -> list[int]:
        ids: list[int] = []
        spaced, done = " " + text, 0  # SentencePiece puts a space first
        for piece, (_, end) in (*self._vocabulary.spans(text), (0, (0, len(text)))):
            if surface := spaced[done : end + 1]:
                exact = surface == self._vocabulary.surfaces[piece]
                ids += [piece] if exact else [_FIRST_BYTE + byte for byte in surface.encode()]
                done = end + 1
        return ids if text else []

    def text(self, ids: Iterable[int]) -> str:
        surfaces = self._vocabulary.surfaces
        parts = (surfaces[i].encode() if i < _FIRST_BYTE else bytes([i - _FIRST_BYTE]) for i in ids)
        return b"".join(parts).decode().removeprefix(" ")

    def encode(self, text: str) -> str:
        pieces = self._vocabulary.pieces
        return " ".join(pieces[i] if i < _FIRST_BYTE else _byte_symbol(i) for i in self.ids(text))

    def decode(self, symbols: str) -> str:
        def spelt(symbol: str) -> bytes:
            byte = _BYTE_SYMBOL.fullmatch(symbol)
            return bytes.fromhex(byte[1]) if byte else symbol.replace(SPACE, " ").encode()

        return b"".join(map(spelt, symbols.split(" "))).decode().removeprefix(" ")
