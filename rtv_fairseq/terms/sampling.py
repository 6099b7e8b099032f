"""Terms for training, drawn afresh from each reference."""

import itertools
import random
from collections.abc import Sequence
from typing import NamedTuple

from rtv_fairseq.text.vocabulary import UNK, Vocabulary
from rtv_fairseq.text.words import Span, is_letter

NO_TERMS = 0.2  # share of sentences with none
_CROWDED = 0.04  # share of sentences in which terms may take most of the words
_WORDS_IN_TERM = (1, 2, 3, 4, 5, 6, 8, 12)
_LENGTH_WEIGHTS = list(itertools.accumulate((30, 30, 18, 10, 5, 3, 3, 1)))
_RARE = 10.0  # the surprisal from which a word counts as fully rare
_INSIDE_COMPOUND = 0.1  # how readily a term starts or ends at a hyphen or an apostrophe
_WHOLE_NAMES = 0.8
_EVERY_OCCURRENCE = 0.5  # a glossary lists a repeated term each time, a WAT list once
_DISGUISED = 0.03  # share of terms shown as characters that the vocabulary lacks
_UNKNOWN_CHARACTER = "\U0010fffd"
_BRACKETS = (("(", ")"), ("[", "]"))


class SampledTerm(NamedTuple):
    """`pieces` are those of the term alone; `shown` is what the model gets to see of them."""

    span: Span
    pieces: list[int]
    shown: list[int]
    place: Span | None = None  # its source pieces, where they are known
    form: list[int] | None = None  # the pieces of the form written, where it has a choice


class _Word(NamedTuple):
    start: int
    end: int
    weight: float


class TermSampler:
    """A broad mix: none to dozens, words and phrases, mostly rare ones, in shuffled order."""

    def __init__(self, vocabulary: Vocabulary, spaced: bool, no_terms: float = NO_TERMS) -> None:
        self._vocabulary = vocabulary
        self._spaced, self._no_terms = spaced, no_terms
        self._surfaces = list(vocabulary.surfaces)
        self._surfaces[UNK] = _UNKNOWN_CHARACTER
        self._is_word = [i == UNK or any(map(is_letter, s)) for i, s in enumerate(self._surfaces)]
        self._opens = [s.startswith(" ") or not spaced for s in self._surfaces]

    def _words(self, target: list[int]) -> list[_Word]:
        """Runs of pieces with letters, weighted by rarity."""
        words: list[_Word] = []
        surprisals = self._vocabulary.surprisals
        for i, piece in enumerate(target):
            if not self._is_word[piece]:
                continue
            start, surprisal = i, surprisals[piece]
            if words and words[-1].end == i and not self._opens[piece]:
                start, _, earlier = words.pop()
                surprisal += earlier
            elif i and self._surfaces[target[i - 1]] == " " and not self._opens[piece]:
                start = i - 1
            words.append(_Word(start, i + 1, surprisal))
        return [_Word(start, end, min(s / _RARE, 1.0) ** 4) for start, end, s in words]

    def _text(self, pieces: list[int]) -> str:
        return "".join([self._surfaces[piece] for piece in pieces])

    def _splits_compound(self, target: list[int], left: _Word, right: _Word) -> bool:
        return self._spaced and " " not in self._text(target[left.end : right.start + 1])

    def _draw_span(
        self, target: list[int], words: list[_Word], first: int, rng: random.Random
    ) -> Span | None:
        """A phrase from the word `first` on, or None if this draw would make an unlikely term."""
        length = rng.choices(_WORDS_IN_TERM, cum_weights=_LENGTH_WEIGHTS)[0]
        last = min(first + length, len(words)) - 1
        while last + 1 < len(words) and self._splits_compound(target, *words[last : last + 2]):
            if rng.random() < _INSIDE_COMPOUND:
                break
            last += 1
        start, end = words[first].start, words[last].end
        text = self._text(target[start:end])
        for opening, closing in _BRACKETS:
            unclosed = text.count(opening) - text.count(closing)
            if unclosed == 1 and self._text(target[end : end + 1]) == closing:
                end += 1
            elif unclosed:
                return None
        chance = words[last].weight ** 0.7 if last > first else 1.0
        # Rare words side by side are mostly one name, which users give whole.
        if first and words[first - 1].end == start:
            chance *= 1 - _WHOLE_NAMES * words[first - 1].weight
        if last + 1 < len(words) and words[last + 1].start == end:
            chance *= 1 - _WHOLE_NAMES * words[last + 1].weight
        if first and self._splits_compound(target, *words[first - 1 : first + 1]):
            chance *= _INSIDE_COMPOUND
        if "," in text or '"' in text:
            chance *= _INSIDE_COMPOUND
        return (start, end) if rng.random() < chance else None

    def _occurrences(self, target: list[int], words: list[_Word], span: Span) -> list[Span]:
        pieces = target[span[0] : span[1]]
        ends = {word.end for word in words} | {span[1]}
        spans = ((w.start, w.start + len(pieces)) for w in words if target[w.start] == pieces[0])
        return [(start, end) for start, end in spans if end in ends and target[start:end] == pieces]

    def _draw_spans(
        self, target: list[int], rng: random.Random, kept: Sequence[Span]
    ) -> list[Span]:
        words = self._words(target)
        if not words or rng.random() < self._no_terms:
            return []
        density = rng.uniform(0.2, 0.6) if rng.random() < _CROWDED else rng.uniform(0.02, 0.26)
        wanted = max(1, int(len(words) * density + rng.random()))
        every_occurrence = rng.random() < _EVERY_OCCURRENCE
        spans: list[Span] = []
        taken = [False] * len(target)
        for start, end in kept:
            taken[start:end] = [True] * (end - start)
        for first in rng.choices(range(len(words)), [w.weight for w in words], k=6 * wanted):
            span = self._draw_span(target, words, first, rng)
            if span is None or any(taken[span[0] : span[1]]):
                continue
            # A term listed once is the first occurrence, so it is never spelt out before its turn.
            for start, end in self._occurrences(target, words, span):
                if not any(taken[start:end]):
                    taken[start:end] = [True] * (end - start)
                    spans.append((start, end))
                    if not every_occurrence:
                        break
            if len(spans) >= wanted:
                break
        return spans

    def sample(
        self, target: list[int], rng: random.Random, kept: Sequence[Span] = ()
    ) -> list[SampledTerm]:
        """None has a piece of the spans `kept`."""
        terms = []
        for start, end in self._draw_spans(target, rng, kept):
            # After a bracket a word splits differently than it does alone.
            pieces = self._vocabulary.encode(self._text(target[start:end]))
            shown = pieces
            if rng.random() < _DISGUISED:
                shown = self._vocabulary.encode(_UNKNOWN_CHARACTER)
            terms.append(SampledTerm((start, end), pieces, shown))
        rng.shuffle(terms)
        return terms
