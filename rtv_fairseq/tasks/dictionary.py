"""Carrying exact text through fairseq, which passes only ids and space-separated symbols.

What the vocabulary cannot spell travels as bytes, with ids far above those of any dictionary.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from fairseq.data import Dictionary

from rtv_fairseq.text.vocabulary import SPACE, Vocabulary

_FIRST_BYTE = 1 << 24
_UNKNOWN = "\ufffd"  # for a piece that was lost when the text was binarised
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

    def __init__(self, vocabulary: Vocabulary, dictionary: TextDictionary) -> None:
        self._vocabulary, self._dictionary = vocabulary, dictionary

    def _symbols(self, text: str) -> Iterator[str]:
        vocabulary, spaced, done = (
            self._vocabulary,
            " " + text,
            0,
        )  # SentencePiece puts a space first
        for piece, (_, end) in (*vocabulary.spans(text), (0, (0, len(text)))) if text else ():
            if surface := spaced[done : end + 1]:
                symbol, done = vocabulary.pieces[piece], end + 1
                if surface == vocabulary.surfaces[piece] and symbol in self._dictionary:
                    yield symbol
                else:
                    yield from (_byte_symbol(_FIRST_BYTE + byte) for byte in surface.encode())

    def ids(self, text: str) -> list[int]:
        return list(map(self._dictionary.index, self._symbols(text)))

    def piece_ids(self, text: str) -> list[int]:
        """As a stock model reads it, with an unknown piece for what it cannot spell."""
        pieces = (self._vocabulary.pieces[piece] for piece in self._vocabulary.encode(text))
        return list(map(self._dictionary.index, pieces))

    def text(self, ids: Iterable[int]) -> str:
        dictionary = self._dictionary
        kept = (i for i in ids if i >= dictionary.unk())
        return self.decode(
            " ".join(_UNKNOWN if i == dictionary.unk() else dictionary[i] for i in kept)
        )

    def encode(self, text: str) -> str:
        return " ".join(self._symbols(text))

    def decode(self, symbols: str) -> str:
        def spelt(symbol: str) -> bytes:
            byte = _BYTE_SYMBOL.fullmatch(symbol)
            return bytes.fromhex(byte[1]) if byte else symbol.replace(SPACE, " ").encode()

        return b"".join(map(spelt, symbols.split(" "))).decode().removeprefix(" ")
