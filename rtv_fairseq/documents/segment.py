"""A tagged segment, as every format has it: text, and tags that stand alone or in pairs."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

# What a model reads in the place of a tag. For most it reads nothing.
WORD, BREAK = "X", "\t"


@dataclass(eq=False)
class Tag:
    code: Any = None  # the file format's own business
    shown: str = ""
    opener: "Tag | None" = None  # of the pair that this one closes
    ordered: bool = False  # such tags keep the order that they have in the source
    apart: bool = False  # what this one opens is translated by itself
    inside: "list[Part] | None" = None  # it stands for these parts until they are written
    translation: str = ""  # the text of `inside`, where that is translated already
    capitalizes: bool = False  # that text takes a capital to open a sentence

    def is_word(self) -> bool:
        return bool(self.shown.strip())


Part = str | Tag


def shown(part: Part) -> str:
    return part if isinstance(part, str) else part.shown


def opened(parts: Iterable[Part]) -> Iterator[Part]:
    """With what each tag stands for in its place."""
    for part in parts:
        if isinstance(part, Tag) and part.inside is not None:
            yield from opened(part.inside)
        elif part:
            yield part


def merged(parts: Iterable[Part]) -> list[Part]:
    """With neighbouring texts as one."""
    result: list[Part] = []
    for is_text, group in groupby(filter(None, parts), lambda part: isinstance(part, str)):
        run = list(group)
        result += ["".join(map(shown, run))] if is_text else run
    return result


def text_of(parts: Iterable[Part]) -> str:
    """Without the tags, but for a space at each break."""
    return "".join(p if isinstance(p, str) else " " * (p.shown == BREAK) for p in parts)


@dataclass(eq=False)
class Segment:
    """A reader adds its parts in order. Its writer takes `translation`, if there is one."""

    where: str
    keeps_line_breaks: bool = False  # else they only wrap the file's lines
    translatable: bool = True  # unless an open tag says otherwise
    parts: list[Part] = field(default_factory=list)
    translation: list[Part] | None = None
    _open: dict[Hashable, list[Tag]] = field(default_factory=dict)
    _switches: dict[Tag, bool] = field(default_factory=dict)

    def text(self, text: str | None) -> None:
        if not text:
            return
        is_free = next(reversed(self._switches.values()), self.translatable) or text.isspace()
        self.parts.append(text if is_free else Tag(shown=WORD, inside=[text]))

    def lone(self, code: Any, shown: str = "", ordered: bool = False) -> None:
        self.parts.append(Tag(code, shown, ordered=ordered))

    def open(
        self, key: Hashable, code: Any, translatable: bool | None = None, ordered: bool = False
    ) -> None:
        """The next `close` with this key makes a pair of it."""
        self.parts.append(tag := Tag(code, ordered=ordered))
        self._open.setdefault(key, []).append(tag)
        if translatable is not None:
            self._switches[tag] = translatable

    def close(self, key: Hashable, code: Any) -> None:
        waiting = self._open.get(key)
        self.parts.append(tag := Tag(code, opener=waiting.pop() if waiting else None))
        self._switches.pop(tag.opener or tag, None)
        tag.ordered = not tag.opener

    def result(self) -> list[Part]:
        return merged(opened(self.parts)) if self.translation is None else self.translation
