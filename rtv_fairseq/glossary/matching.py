"""Finding a glossary's entries in a source: whole words, longest first, at any width or case."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import ahocorasick

from rtv_fairseq.errors import RtvError
from rtv_fairseq.glossary.entry import Entry
from rtv_fairseq.glossary.reading import read_entries
from rtv_fairseq.text.files import PathLike
from rtv_fairseq.text.words import Span, fold, is_spaced_letter, word_spans

# A character with the marks that folding would merge into it, half-width voicing marks included.
_CLUSTER = re.compile(".[\u0300-\u036f\u3099\u309a\uff9e\uff9f]*", re.DOTALL)


class Match(NamedTuple):
    place: Span
    translations: tuple[str, ...]


def _joiner(left: str, right: str) -> str:
    """Spaces count only where they part two words of a spaced script."""
    return " " if is_spaced_letter(left[-1:]) and is_spaced_letter(right[:1]) else ""


def _key(text: str) -> str:
    key = ""
    for part in fold(text).split():
        key += (key and _joiner(key, part)) + part
    return key


def _listed(translations: Any) -> Sequence[str]:
    return translations if isinstance(translations, list | tuple) else [translations]


def _fold_with_origins(text: str) -> tuple[str, list[Span]]:
    """The folded text, and for each of its characters those of `text` that it came from."""
    parts, origins = [], []
    for cluster in _CLUSTER.finditer(text):
        parts.append(fold(cluster[0]))
        origins += [cluster.span()] * len(parts[-1])
    return "".join(parts), origins


class Glossary:
    """Source terms and their translations. The cost of a search does not grow with their number."""

    def __init__(self, entries: Iterable[Entry], source_lang: str) -> None:
        self.source_lang = source_lang
        translations: dict[str, dict[str, None]] = {}
        for source, target in entries:
            if target and (key := _key(source)):
                translations.setdefault(key, {})[target] = None
        self._automaton = ahocorasick.Automaton()
        for key, targets in translations.items():
            self._automaton.add_word(key, (len(key), tuple(targets)))
        self._automaton.make_automaton()

    def __len__(self) -> int:
        return len(self._automaton)

    @classmethod
    def of(cls, given: "GlossaryLike", source_lang: str, target_lang: str) -> "Glossary":
        """From a file, or a mapping of source terms to a translation or a list of them."""
        if isinstance(given, Glossary):
            return given
        if isinstance(given, str | os.PathLike):
            return cls(read_entries(given, source_lang, target_lang), source_lang)
        if not isinstance(given, Mapping) or not all(isinstance(key, str) for key in given):
            raise RtvError("A glossary is a file's path, or a mapping of terms to translations.")
        entries = (
            Entry.of(source, target, f"the glossary's entry {source!r}")
            for source, targets in given.items()
            for target in _listed(targets)
        )
        return cls(entries, source_lang)

    def find(self, source: str) -> list[Match]:
        """Matches that do not overlap, in the order of the source."""
        if not len(self):
            return []
        folded, origins = _fold_with_origins(source)
        key, previous_end = "", 0
        starts, ends = {}, {}  # from word boundaries in the key to places in the source
        for start, end in word_spans(folded, self.source_lang):
            key += _joiner(key, folded[start]) if start > previous_end else ""
            starts[len(key)] = origins[start][0]
            key, previous_end = key + folded[start:end], end
            ends[len(key)] = origins[end - 1][1]

        candidates = [
            (-length, starts[last + 1 - length], ends[last + 1], translations)
            for last, (length, translations) in self._automaton.iter(key)
            if last + 1 in ends and last + 1 - length in starts
        ]
        matches, taken = [], bytearray(len(source))
        for _, start, end, translations in sorted(candidates):
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                matches.append(Match((start, end), translations))
        return sorted(matches)


GlossaryLike = Glossary | PathLike | Mapping[str, str | Sequence[str]]
