"""Which sentence of a paragraph each term belongs to."""

import bisect
import math
from collections.abc import Sequence
from itertools import chain

import numpy as np

from rtv_fairseq.arrays import Floats
from rtv_fairseq.assets import Assets
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text.words import Span, fold, split_words

_MOST_UNITS = 32  # of a term's pieces and words, how many are looked up
_WORD_FLOOR, _PIECE_FLOOR = 0.003, 0.03  # link strengths that count as none; fitted on dev
_LINK_WEIGHT = 0.7  # words and pieces count some of the same evidence twice
_LITERAL = 10.0  # nats, for a term that the sentence has letter for letter
_ODDS_FOR_ORDER = 10  # how much better a list in order must explain the links than one in none
_SENTENCES_FOR_ORDER = 3  # with fewer, a shuffled list is too often in order by chance
_TERMS_AT_ONCE = 16

Units = Sequence[Sequence[object]]  # the words or pieces of each of several texts


def _log_links(strength: Floats, terms: Units, parts: Units, floor: float) -> Floats:
    """(term units, source units) to (terms, parts), from each unit's best link in each part."""
    starts = np.cumsum([0, *map(len, parts)])[:-1]
    links = np.log(np.maximum.reduceat(strength, starts, axis=1) + floor)
    sums = np.zeros((len(terms), len(parts)), np.float32)
    np.add.at(sums, np.arange(len(terms)).repeat([*map(len, terms)]), links)
    return sums


def _evidence(source: str, terms: Sequence[Term], spans: Sequence[Span], assets: Assets) -> Floats:
    """(terms, sentences): the log-likelihood of each term's being there, up to a constant."""
    folded = [fold(source[start:end]) for start, end in spans]
    # An empty unit keeps a sentence with no words from being an empty range.
    words = [["", *set(split_words(sentence, assets.source_lang))] for sentence in folded]
    pieces = [[0, *set(assets.source.encode(source[start:end]))] for start, end in spans]
    word_numbers = assets.word_table.source_numbers([word for part in words for word in part])
    piece_numbers = np.concatenate(pieces)

    def of(some: Sequence[Term]) -> Floats:
        texts = [fold(term.text) for term in some]
        term_words = [split_words(text, assets.target_lang)[:_MOST_UNITS] for text in texts]
        term_pieces = [assets.target.encode(term.text)[:_MOST_UNITS] for term in some]
        by_word = assets.word_table.strength([*chain(*term_words)], word_numbers)
        column = np.array([*chain(*term_pieces)], np.int64)[:, None]
        by_piece = assets.piece_table.strength(column, piece_numbers)
        links = _log_links(by_word, term_words, words, _WORD_FLOOR)
        links += _log_links(by_piece, term_pieces, pieces, _PIECE_FLOOR)
        literal = np.array([[text in part for part in folded] for text in texts])
        return _LINK_WEIGHT * links + _LITERAL * literal

    firsts = range(0, len(terms), _TERMS_AT_ONCE)
    return np.concatenate([of(terms[first : first + _TERMS_AT_ONCE]) for first in firsts])


def _home_of(place: Span, spans: Sequence[Span]) -> int:
    return max(bisect.bisect_right(spans, place[0], key=lambda span: span[0]) - 1, 0)


def _follows_the_text(evidence: Floats) -> bool:
    """Whether the terms are evidently listed sentence by sentence."""
    terms, sentences = evidence.shape
    paths = evidence[0]
    for row in evidence[1:]:
        paths = np.logaddexp.accumulate(paths) + row
    in_order = np.logaddexp.reduce(paths) - math.log(math.comb(terms + sentences - 1, terms))
    in_none = np.logaddexp.reduce(evidence, 1).sum() - terms * math.log(sentences)
    return sentences >= _SENTENCES_FOR_ORDER and in_order - in_none > math.log(_ODDS_FOR_ORDER)


def _in_order(evidence: Floats) -> list[int]:
    """The likeliest homes that never go back."""
    best = [evidence[0]]
    for row in evidence[1:]:
        best.append(np.maximum.accumulate(best[-1]) + row)
    homes = [evidence.shape[1] - 1]
    for scores in reversed(best):
        homes.append(int(scores[: homes[-1] + 1].argmax()))
    return homes[:0:-1]


def _one_by_one(evidence: Floats, terms: Sequence[Term]) -> list[int]:
    """Copies of a term go to its best sentences in turn."""
    left = {term: row.copy() for term, row in zip(terms, evidence, strict=True)}
    homes = []
    for term in terms:
        homes.append(int(left[term].argmax()))
        left[term][homes[-1]] -= np.ptp(evidence[terms.index(term)]) / 2 + 1e-3
    return homes


def find_homes(
    source: str, terms: Sequence[Term], spans: Sequence[Span], assets: Assets, keep_order: bool
) -> list[int]:
    """For each term, the number of its sentence. A glossary's match is where it was found."""
    if len(spans) == 1:
        return [0] * len(terms)
    unplaced = [term for term in terms if not term.place]
    found: list[int] = []
    if unplaced:
        evidence = _evidence(source, unplaced, spans, assets)
        ordered = keep_order or _follows_the_text(evidence)
        found = _in_order(evidence) if ordered else _one_by_one(evidence, unplaced)
    homes = iter(found)
    return [_home_of(term.place, spans) if term.place else next(homes) for term in terms]
