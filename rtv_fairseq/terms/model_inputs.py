"""The arrays that the term-aware network reads, made the same way in training and in search."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from rtv_fairseq.arrays import Floats, Ints, padded
from rtv_fairseq.terms.lexical_table import LexicalTable
from rtv_fairseq.text.vocabulary import DEL, EOS, PAD
from rtv_fairseq.text.words import Span

BARRED = -1e4  # as an attention bias; finite, so that a row of padding gives no NaN
_NUMBERED_PIECES = 8  # later pieces of a term share one role
ROLES = 1 + 2 * _NUMBERED_PIECES
PROGRESS_LEVELS = 32
_LEVELS_PER_SOURCE = 12  # progress levels that an output as long as its source goes through
_TRANSLATIONS = 4
_OWN_SHARE = 0.8
_UNALIGNED = 0.03  # the link strength that a piece keeps for aligning to nothing
_KNOWN_PLACE = 0.5  # the strength that a glossary match adds, spread over its source pieces

Array = TypeVar("Array")


class EncodedTerm(NamedTuple):
    """`pieces` go to the network. `place` is the term's source pieces, where that is known."""

    pieces: list[int]
    place: Span | None = None
    aligned_as: list[int] | None = None  # other pieces to look up in the lexical table
    forms: Sequence[list[int]] = ()  # the pieces of each form, where there are several
    opening_forms: Sequence[list[int]] = ()  # the same, as they would open a sentence
    ordered: bool = False
    takes_endings: bool = False


class Sentence(NamedTuple):
    """Source ids without EOS, and the terms."""

    source: list[int]
    terms: Sequence[EncodedTerm]
    digits: bool = True  # whether its free text may have any


@dataclass
class _Arrays:
    def as_list(self) -> list[Any]:
        return list(vars(self).values())


@dataclass
class EncoderInputs(_Arrays, Generic[Array]):
    """A row holds the source, EOS, and each term's pieces. Shapes start with (batch, length)."""

    tokens: Array  # source ids; DEL stands in the place of a term's piece
    positions: Array
    roles: Array  # 0 in the source; else the piece's number in its term, and whether it is last
    owners: Array  # 0 in the source; else the term's number from 1
    translations: Array  # (..., 4) a source piece's likeliest target pieces; a term's own piece
    shares: Array  # (..., 4) their weights
    links: Array  # (..., length) alignment weights between the terms' pieces and the source's
    pooling: Array  # (batch, terms, length) averages each term's pieces
    first_pieces: Array  # (batch, terms)


@dataclass
class DecoderInputs(_Arrays, Generic[Array]):
    """Shapes start with (batch, steps) in training and (batch, beam) in search."""

    tokens: Array  # the piece written last, be it free text or the end of a term
    positions: Array  # how many pieces are written
    progress: Array  # the same, against the source's length
    term_mix: Array  # (..., 2 * terms) the term just placed, then weights for those pending


def encoder_part(inputs: Sequence[Any], rows: slice) -> list[Any]:
    """These rows of `Network.start`'s inputs, with no more padding than they need."""
    kept = slice((inputs[0][rows] != PAD).sum(1).max())
    cuts = {"links": (rows, kept, kept), "pooling": (rows, slice(None), kept), "first_pieces": rows}
    names = [field.name for field in fields(EncoderInputs)]
    named = [
        array[cuts.get(name, (rows, kept))] for name, array in zip(names, inputs, strict=False)
    ]
    return named + [rare_pieces[rows] for rare_pieces in inputs[len(names) :]]


def piece_span(place: Span, bounds: Sequence[int]) -> Span | None:
    """The pieces that have any of these characters. `bounds` is from `Vocabulary.bounds`."""
    first = max(bisect_right(bounds, place[0]) - 1, 0)
    last = min(bisect_left(bounds, place[1]), len(bounds) - 1)
    return (first, last) if first < last else None


def progress(position: int, source_length: int) -> int:
    return min(position * _LEVELS_PER_SOURCE // (source_length + 1), PROGRESS_LEVELS - 1)


def pending_weight(pending: int | Ints) -> Any:
    """Each pending term's in `term_mix`, by how many there are."""
    return (pending + 1) ** -0.5


def _show_terms_in_place(inputs: EncoderInputs[Any], sentences: Sequence[Sentence]) -> None:
    """Source pieces that a term is known to translate get it as their likely translation.

    With their usual one, the model often writes that as well as the term.
    """
    for row, sentence in enumerate(sentences):
        for term in sentence.terms:
            if term.place:
                covered, pieces = slice(*term.place), term.pieces[:_TRANSLATIONS]
                inputs.shares[row, covered] = 0
                inputs.shares[row, covered, : len(pieces)] = _OWN_SHARE / len(pieces)
                inputs.translations[row, covered, : len(pieces)] = pieces


class InputBuilder:
    def __init__(self, table: LexicalTable) -> None:
        self._table = table
        self._translations, self._shares = table.likely_targets(_TRANSLATIONS)

    def _alignment(self, terms: list[EncodedTerm], sources: Ints, term_of: Ints) -> Floats:
        """For each piece of `terms`, weights over its source. `sources` has one row a term."""
        looked_up = [term.aligned_as or term.pieces for term in terms]
        counts = np.array([len(pieces) for pieces in looked_up])
        pieces = np.array([*chain(*looked_up)])
        strength = self._table.strength(pieces[:, None], sources.repeat(counts, 0))
        starts = counts.cumsum() - counts
        whole = np.add.reduceat(strength, starts) / np.sqrt(counts, dtype=np.float32)[:, None]
        shown = np.array([term.aligned_as is None for term in terms])
        weights = whole[term_of]
        weights[shown[term_of]] += 2 * strength[shown.repeat(counts)]
        if any(term.place for term in terms):
            places = np.array([term.place or (0, 0) for term in terms])[term_of]
            start, end = places[:, :1], places[:, 1:]
            inside = (start <= np.arange(sources.shape[1])) & (np.arange(sources.shape[1]) < end)
            placed = (weights + _KNOWN_PLACE / np.maximum(end - start, 1)) * inside
            weights = np.where(end > start, placed, weights)
        return np.asarray(weights / (weights.sum(1, keepdims=True) + _UNALIGNED), np.float32)

    def __call__(self, sentences: Sequence[Sentence]) -> EncoderInputs[Any]:
        lengths = [len(s.source) + 1 + sum(len(t.pieces) for t in s.terms) for s in sentences]
        tokens = padded([[*s.source, EOS] for s in sentences], PAD, max(lengths))
        batch, length = tokens.shape
        first = padded([[term.pieces[0] for term in s.terms] for s in sentences], PAD)
        inputs: EncoderInputs[Any] = EncoderInputs(
            tokens=tokens,
            positions=np.arange(length)[None].repeat(batch, 0),
            roles=np.zeros(tokens.shape, np.int64),
            owners=np.zeros(tokens.shape, np.int64),
            translations=self._translations.take(tokens, 0),
            shares=self._shares.take(tokens, 0),
            links=np.zeros((batch, length, length), np.float32),
            first_pieces=first,
            pooling=np.zeros((*first.shape, length), np.float32),
        )
        if any(sentence.terms for sentence in sentences):
            self._add_terms(inputs, sentences)
            _show_terms_in_place(inputs, sentences)
        return inputs

    def _add_terms(self, inputs: EncoderInputs[Any], sentences: Sequence[Sentence]) -> None:
        terms = [term for sentence in sentences for term in sentence.terms]
        layout = []
        for i, sentence in enumerate(sentences):
            start = len(sentence.source) + 1
            for n, term in enumerate(sentence.terms):
                layout.append((i, n, start, len(term.pieces)))
                start += len(term.pieces)
        by_term = np.array(layout)
        term_of = np.arange(len(terms)).repeat(by_term[:, 3])
        row, number, first, size = by_term[term_of].T  # one entry a piece
        within = np.arange(len(term_of)) - term_of.searchsorted(term_of)
        column = first + within
        at = row, column

        longest = max(len(sentence.source) for sentence in sentences)
        sources = inputs.tokens[by_term[:, 0], :longest]
        inputs.links[row, column, :longest] = self._alignment(terms, sources, term_of)
        back = inputs.links.swapaxes(1, 2)
        inputs.links += back / np.maximum(back.sum(2, keepdims=True), 1)

        inputs.tokens[at] = DEL
        inputs.positions[at] = 0
        inputs.roles[at] = 1 + 2 * np.minimum(within, _NUMBERED_PIECES - 1) + (within == size - 1)
        inputs.owners[at] = number + 1
        inputs.translations[row, column, 0] = [p for t in terms for p in t.pieces]
        inputs.shares[row, column, 0] = 1
        inputs.pooling[row, number, column] = 1 / size


def predecessors(terms: Sequence[EncodedTerm], in_order: bool) -> list[int]:
    """For each term, the one that must be placed before it, or -1.

    Copies of a term go in turn even in a free order, or they would split its probability.
    So do the `ordered` terms, which are listed in their order.
    """
    if in_order:
        return list(range(-1, len(terms) - 1))
    latest: dict[tuple[Any, ...], int] = {}
    earlier = []
    for i, term in enumerate(terms):
        key = () if term.ordered else (*term.pieces, term.place, *(term.aligned_as or ()))
        earlier.append(latest.get(key, -1))
        latest[key] = i
    return earlier
