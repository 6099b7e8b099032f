"""Which sentence of a paragraph each term belongs to."""

import bisect
import math
from collections.abc import Sequence

import numpy as np

from rtv_fairseq.arrays import Floats
from rtv_fairseq.engines.engine import Engine
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text.words import Span, fold

_LITERAL = 10.0  # nats, for a term that the sentence has letter for letter
_ODDS_FOR_ORDER = 10  # how much better a list in order must explain the links than one in none
_SENTENCES_FOR_ORDER = 3  # with fewer, a shuffled list is too often in order by chance


def _evidence(sentences: Sequence[str], terms: Sequence[str], engine: Engine) -> Floats:
    folded = list(map(fold, sentences))
    literal = np.array([[term in sentence for sentence in folded] for term in map(fold, terms)])
    return np.asarray(engine.evidence(sentences, terms) + _LITERAL * literal)


def _sentence_at(place: Span, spans: Sequence[Span]) -> int:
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
    """The likeliest sentence for each term, with none before that of the term before."""
    best = [evidence[0]]
    for row in evidence[1:]:
        best.append(np.maximum.accumulate(best[-1]) + row)
    assigned = [evidence.shape[1] - 1]
    for scores in reversed(best):
        assigned.append(int(scores[: assigned[-1] + 1].argmax()))
    return assigned[:0:-1]


def _one_by_one(evidence: Floats, terms: Sequence[Term]) -> list[int]:
    """Copies of a term go to its best sentences in turn."""
    left = {term: row.copy() for term, row in zip(terms, evidence, strict=True)}
    assigned = []
    for term in terms:
        assigned.append(int(left[term].argmax()))
        left[term][assigned[-1]] -= np.ptp(evidence[terms.index(term)]) / 2 + 1e-3
    return assigned


def assign_sentences(
    source: str, terms: Sequence[Term], spans: Sequence[Span], engine: Engine, keep_order: bool
) -> list[int]:
    """For each term, the number of its sentence. A glossary's match is where it was found."""
    if len(spans) == 1:
        return [0] * len(terms)
    unplaced = [term for term in terms if not term.place]
    found: list[int] = []
    if unplaced:
        evidence = _evidence([source[a:b] for a, b in spans], [t.text for t in unplaced], engine)
        ordered = keep_order or _follows_the_text(evidence)
        found = _in_order(evidence) if ordered else _one_by_one(evidence, unplaced)
    assigned = iter(found)
    return [_sentence_at(term.place, spans) if term.place else next(assigned) for term in terms]
