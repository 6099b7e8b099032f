"""A glossary's entries, packed so that a million take little memory."""

import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from rtv_fairseq.glossary.entry import Entry
from rtv_fairseq.glossary.spellings import is_acronym
from rtv_fairseq.text.words import fold, is_spaced_letter

_ENTRIES_AT_ONCE = 20_000


class Indexed(NamedTuple):
    key: str
    acronym: str  # the source as it was typed, if it is one
    status: str
    target: str


def joiner(left: str, right: str) -> str:
    """Spaces count only where they part two words of a spaced script."""
    return " " if is_spaced_letter(left[-1:]) and is_spaced_letter(right[:1]) else ""


def _key(folded: str) -> str:
    if len(parts := folded.split()) == 1:
        return parts[0]
    key = ""
    for part in parts:
        key += (key and joiner(key, part)) + part
    return key


class Index:
    """By skeleton: what all spellings of a source share."""

    def __init__(self, entries: Iterable[Entry], skeleton: Callable[[str], str]) -> None:
        """`skeleton` is given many keys at once, a line each."""
        self._packed: dict[str, str] = {}  # a line for each entry, with its fields between tabs
        self.longest, entries, packed = 0, iter(entries), self._packed
        others: dict[str, list[str]] = {}  # joined at the end: a source may have very many
        while some := list(islice(entries, _ENTRIES_AT_ONCE)):
            keys = [_key(fold(entry[0])) for entry in some]
            self.longest = max(self.longest, *map(len, keys))
            skeletons = skeleton("\n".join(keys)).split("\n")
            for (source, target, status), key, bare in zip(some, keys, skeletons, strict=True):
                if key and target:
                    typed = (
                        unicodedata.normalize("NFKC", source).strip() if source.isupper() else ""
                    )
                    line = (
                        f"{key}\t{typed if typed and is_acronym(typed) else ''}\t{status}\t{target}"
                    )
                    if packed.setdefault(bare or key, line) is not line:
                        others.setdefault(bare or key, []).append(line)
        for bare, lines in others.items():
            packed[bare] = "\n".join(dict.fromkeys([packed[bare], *lines]))
        self._sorted = sorted(packed)

    def __len__(self) -> int:
        return len(self._packed)

    def has_prefix(self, bare: str) -> bool:
        at = bisect_left(self._sorted, bare)
        return at < len(self._sorted) and self._sorted[at].startswith(bare)

    def get(self, bare: str) -> list[Indexed]:
        if not (lines := self._packed.get(bare)):
            return []
        return [Indexed(*line.split("\t")) for line in lines.split("\n")]
