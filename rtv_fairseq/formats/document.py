"""What every format does."""

from abc import ABC, abstractmethod
from collections import Counter

from rtv_fairseq.documents.segment import Segment

TRANSLATED_ALREADY = "translated already"
NOT_TO_TRANSLATE = "marked as not to be translated"


class Document(ABC):
    """`left` counts the segments that are not among `segments`, by the reason."""

    def __init__(self, data: bytes, name: str, source_lang: str, target_lang: str) -> None:
        self.name, self.source_lang, self.target_lang = name, source_lang, target_lang
        self.segments: list[Segment] = []
        self.left: Counter[str] = Counter()
        self._read(data)

    @abstractmethod
    def _read(self, data: bytes) -> None: ...

    @abstractmethod
    def serialized(self) -> bytes:
        """The file, with each segment's translation."""

    def new_segment(self, line: object, keeps_line_breaks: bool = False) -> Segment:
        self.segments.append(segment := Segment(f"{self.name}, line {line}", keeps_line_breaks))
        return segment
