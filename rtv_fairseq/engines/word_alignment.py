"""What a model's lexical tables say of a term and a source."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise

import numpy as np

from rtv_fairseq.arrays import Floats
from rtv_fairseq.assets import Assets
from rtv_fairseq.text.vocabulary import UNK
from rtv_fairseq.text.words import Span, fold, split_words, word_spans

_LINKS_AT_ONCE, _TERMS_AT_ONCE = 1 << 18, 16
_MOST_UNITS = 32  # of a term's pieces and words, how many are looked up
_WORD_FLOOR, _PIECE_FLOOR = 0.003, 0.03  # link strengths that count as none
_LINK_WEIGHT = 0.7  # words and pieces count some of the same evidence twice

Units = Sequence[Sequence[object]]  # the words or pieces of each of several texts


def word_links(
    source: str, terms: Sequence[str], assets: Assets
) -> tuple[list[Span], Iterator[Floats]]:
    """The source's words, and for each term the strength of (its words, those words)."""
    table, spans = assets.word_table, word_spans(source, assets.source_lang)
    numbers = table.source_numbers([fold(source[start:end]) for start, end in spans])
    words = [split_words(fold(term), assets.target_lang) for term in terms]
    group = _LINKS_AT_ONCE // (max(map(len, words), default=0) * len(spans) + 1) + 1

    def links() -> Iterator[Floats]:
        for some in (words[first : first + group] for first in range(0, len(words), group)):
            joined = table.strength([*chain(*some)], numbers)
            yield from (joined[a:b] for a, b in pairwise(accumulate(map(len, some), initial=0)))

    return spans, links()


def source_positions(assets: Assets, source: str, terms: Sequence[str]) -> list[float]:
    """For each term, where its best-aligned source word starts; infinity if none aligns.

    That word is the best over all the term's words, and the earliest on a tie.
    """
    spans, links = word_links(source, terms, assets)
    return [spans[int(link.max(0).argmax())][0] if link.any() else math.inf for link in links]


def ranked(assets: Assets, source_term: str, translations: Sequence[str]) -> list[str]:
    pieces = np.array(assets.source.encode(source_term) or [UNK])

    def strength(translation: str) -> float:
        target = np.array(assets.target.encode(translation) or [UNK])
        return float(assets.piece_table.strength(target[:, None], pieces).max(1).mean())

    return sorted(translations, key=strength, reverse=True)


def _log_links(strength: Floats, terms: Units, parts: Units, floor: float) -> Floats:
    """(term units, source units) to (terms, parts), from each unit's best link in each part."""
    starts = np.cumsum([0, *map(len, parts)])[:-1]
    links = np.log(np.maximum.reduceat(strength, starts, axis=1) + floor)
    sums = np.zeros((len(terms), len(parts)), np.float32)
    np.add.at(sums, np.arange(len(terms)).repeat([*map(len, terms)]), links)
    return sums


def evidence(assets: Assets, sentences: Sequence[str], terms: Sequence[str]) -> Floats:
    """(terms, sentences): the log-likelihood of each term's being there, up to a constant."""
    folded = list(map(fold, sentences))
    # An empty unit keeps a sentence with no words from being an empty range.
    words = [["", *set(split_words(sentence, assets.source_lang))] for sentence in folded]
    pieces = [[0, *set(assets.source.encode(sentence))] for sentence in sentences]
    word_numbers = assets.word_table.source_numbers([word for part in words for word in part])
    piece_numbers = np.concatenate(pieces)

    def of(some: Sequence[str]) -> Floats:
        texts = list(map(fold, some))
        term_words = [split_words(text, assets.target_lang)[:_MOST_UNITS] for text in texts]
        term_pieces = [assets.target.encode(term)[:_MOST_UNITS] for term in some]
        by_word = assets.word_table.strength([*chain(*term_words)], word_numbers)
        column = np.array([*chain(*term_pieces)], np.int64)[:, None]
        by_piece = assets.piece_table.strength(column, piece_numbers)
        links = _log_links(by_word, term_words, words, _WORD_FLOOR)
        links += _log_links(by_piece, term_pieces, pieces, _PIECE_FLOOR)
        return np.asarray(_LINK_WEIGHT * links)

    firsts = range(0, len(terms), _TERMS_AT_ONCE)
    return np.concatenate([of(terms[first : first + _TERMS_AT_ONCE]) for first in firsts])
