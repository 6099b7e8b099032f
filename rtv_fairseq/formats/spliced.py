"""A text file as pieces to copy and segments to translate, so that all else stays as it was."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from bs4.dammit import EncodingDetector

from rtv_fairseq.documents.segment import Part, Segment
from rtv_fairseq.formats.document import Document
from rtv_fairseq.text.files import text_and_encoding


class Slot(NamedTuple):
    segment: Segment
    original: "list[Piece]"
    write: Callable[[list[Part]], str]
    inner: Sequence[Segment] = ()  # those in its tags that `original` has no slot for


Piece = str | Slot


def _filled(slot: Slot) -> str:
    if all(segment.translation is None for segment in (slot.segment, *slot.inner)):
        return written(slot.original)
    return slot.write(slot.segment.result())


def written(pieces: Iterable[Piece]) -> str:
    return "".join(piece if isinstance(piece, str) else _filled(piece) for piece in pieces)


def escaped(parts: Iterable[Part], escape: Callable[[str], str]) -> str:
    """The code of each tag is a list of pieces."""
    return "".join(escape(part) if isinstance(part, str) else written(part.code) for part in parts)


class Spliced(Document):
    pieces: list[Piece]

    def _text(self, data: bytes) -> str:
        text, self.encoding = text_and_encoding(data, self.name, [self.source_lang])
        self._byte_order_mark = "\ufeff" if EncodingDetector.strip_byte_order_mark(data)[1] else ""
        self.line_end = "\r\n" if "\r\n" in text else "\n"
        return text

    def _encoded(self, text: str) -> bytes:
        """An older encoding may not hold the target language, so it gives way to UTF-8."""
        return text.encode(self.encoding if self.encoding.startswith("utf") else "utf-8")

    def serialized(self) -> bytes:
        return self._encoded(self._byte_order_mark + written(self.pieces))
