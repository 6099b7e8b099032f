"""Finding a glossary's entries in a source: whole words, longest first, in any of their forms."""

import logging
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rtv_fairseq.errors import RtvError
from rtv_fairseq.glossary.entry import Entry
from rtv_fairseq.glossary.index import Index, Indexed, joiner
from rtv_fairseq.glossary.reading import read_entries
from rtv_fairseq.glossary.spellings import (
    Word,
    differ_as_acronyms,
    pronunciation,
    skeleton,
    source_words,
)
from rtv_fairseq.glossary.status import ADMITTED, FORBIDDEN, PREFERRED
from rtv_fairseq.text.files import PathLike
from rtv_fairseq.text.words import Span, base_language, covered, fold

logger = logging.getLogger(__name__)

# A character with the marks that folding would merge into it, half-width voicing marks included.
_CLUSTER = re.compile(".[\u0300-\u036f\u3099\u309a\uff9e\uff9f]*", re.DOTALL)
_BETWEEN_CELLS = re.compile("[\t\n]")
_MOST_EXTRA_KANA = 8  # by which a variant may be longer than its entry


class Match(NamedTuple):
    place: Span
    translations: tuple[str, ...]
    is_verb: bool | None = None  # in this source; None where that is not known
    forbidden: tuple[str, ...] = ()


class _Phrase(NamedTuple):
    """Some words of a source, of which one may have been put in its dictionary form."""

    text: str
    is_inflected: bool


def _listed(translations: Any) -> Sequence[str]:
    return translations if isinstance(translations, list | tuple) else [translations]


def _fold_with_origins(text: str) -> tuple[str, list[Span]]:
    """The folded text, and for each of its characters those of `text` that it came from."""
    if len(folded := text.casefold()) == len(text) and unicodedata.is_normalized("NFKC", text):
        return folded, [(i, i + 1) for i in range(len(text))]
    parts, origins = [], []
    for cluster in _CLUSTER.finditer(text):
        parts.append(fold(cluster[0]))
        origins += [cluster.span()] * len(parts[-1])
    return "".join(parts), origins


class Glossary:
    """Source terms and their translations. The cost of a search does not grow with their number."""

    def __init__(self, entries: Iterable[Entry], source_lang: str, origin: str = "") -> None:
        """`origin` says which file and columns the entries come from."""
        self.source_lang, self._origin, self._has_matched = source_lang, origin, False
        self._japanese = base_language(source_lang) == "ja"
        self._index = Index(entries, skeleton if self._japanese else str)
        self._longest = self._index.longest + _MOST_EXTRA_KANA

    def __len__(self) -> int:
        return len(self._index)

    def warn_if_unused(self) -> None:
        if self._origin and not self._has_matched:
            logger.warning("No entry matched the text: %s.", self._origin)

    def _skeleton(self, text: str) -> str:
        return (skeleton(text) or text) if self._japanese else text

    @classmethod
    def of(
        cls,
        given: "GlossaryLike",
        source_lang: str,
        target_lang: str,
        columns: Sequence[str | int] = (),
    ) -> "Glossary":
        """From a file, or a mapping of source terms to a translation or a list of them."""
        if isinstance(given, Glossary):
            return given
        if isinstance(given, str | os.PathLike):
            read, origin = read_entries(given, source_lang, target_lang, columns)
            return cls(read, source_lang, f"{given} was read with {origin}")
        if not isinstance(given, Mapping) or not all(isinstance(key, str) for key in given):
            raise RtvError("A glossary is a file's path, or a mapping of terms to translations.")
        entries = (
            Entry.of(source, target, f"the glossary's entry {source!r}")
            for source, targets in given.items()
            for target in _listed(targets)
        )
        return cls(entries, source_lang)

    def _entries(self, phrase: _Phrase, bare: str, may_vary: bool) -> tuple[int, list[Indexed]]:
        """Those that a phrase stands for, and how directly: 0 as spelt, and 1 as pronounced."""
        alike: list[Indexed] = self._index.get(bare)
        if (same := [entry for entry in alike if entry.key == phrase.text]) or not may_vary:
            return 0, same
        return 1, [e for e in alike if pronunciation(e.key) == pronunciation(phrase.text)]

    def _starting_at(
        self, first: int, words: Sequence[Word], folded: str
    ) -> Iterator[tuple[int, tuple[bool, int], list[Indexed]]]:
        """For each match from this word on: its last word, its rank, and its entries."""
        phrases = [_Phrase("", False)]
        for last in range(first, len(words)):
            (start, end), dictionary_forms, is_function_word, is_verb = words[last]
            gap = folded[words[last - 1].span[1] : start] if last > first else ""
            if gap and _BETWEEN_CELLS.search(gap):
                return
            longer = []
            for text, is_inflected in phrases:
                text += joiner(text, folded[start]) if gap else ""
                longer.append(_Phrase(text + folded[start:end], is_inflected))
                if dictionary_forms and not is_inflected:
                    longer += [_Phrase(text + form, True) for form in dictionary_forms]
            may_vary = self._japanese and not (is_function_word or words[first].is_function_word)
            phrases = []
            for phrase in longer:
                bare = self._skeleton(phrase.text)
                if len(phrase.text) <= self._longest and self._index.has_prefix(bare):
                    phrases.append(phrase)
                    directness, entries = self._entries(phrase, bare, may_vary)
                    if entries:
                        # The 取り付け of 取り付けて is the verb before it is the noun.
                        is_second_best = phrase.is_inflected != bool(is_verb and dictionary_forms)
                        yield last, (is_second_best, directness), entries
            if not phrases:
                return

    def _match(self, entries: list[Indexed], place: Span, source: str) -> Match:
        found = source[place[0] : place[1]]
        if found.isupper() or any(entry.acronym for entry in entries):
            found = unicodedata.normalize("NFKC", found)
            entries = [
                entry
                for entry in entries
                if not differ_as_acronyms(entry.acronym, found, source, self.source_lang)
            ]
        targets: dict[str, dict[str, None]] = {PREFERRED: {}, ADMITTED: {}, FORBIDDEN: {}}
        for entry in entries:
            targets[entry.status][entry.target] = None
        allowed = [
            [t for t in targets[s] if t not in targets[FORBIDDEN]] for s in (PREFERRED, ADMITTED)
        ]
        return Match(place, tuple(allowed[0] or allowed[1]), None, tuple(targets[FORBIDDEN]))

    def find(
        self, source: str, unbreakable: Callable[[str], list[Span]] | None = None
    ) -> list[Match]:
        """Matches that do not overlap, in the order of the source.

        None ends inside one of the spans that `unbreakable` finds, such as a URL or a number.
        """
        if not len(self):
            return []
        folded, origins = _fold_with_origins(source)
        words, candidates = source_words(folded, self.source_lang), []
        for first, word in enumerate(words):
            for last, rank, entries in self._starting_at(first, words, folded):
                start, end = origins[word.span[0]][0], origins[words[last].span[1] - 1][1]
                match = self._match(entries, (start, end), source)
                if match.translations or match.forbidden:
                    match = match._replace(is_verb=words[last].is_verb)
                    candidates.append((start - end, start, rank, match))
        inside = covered(len(source), unbreakable(source) if unbreakable and candidates else [])
        matches, taken = [], bytearray(len(source))
        for *_, match in sorted(candidates, key=lambda candidate: candidate[:3]):
            start, end = match.place
            if not (inside[start] or inside[end] or any(taken[start:end])):
                if match.translations:  # else a shorter entry may still apply
                    taken[start:end] = b"\1" * (end - start)
                matches.append(match)
        self._has_matched |= bool(matches)
        return sorted(matches, key=lambda match: match.place)


GlossaryLike = Glossary | PathLike | Mapping[str, str | Sequence[str]]
