"""The paper's orders for a sentence's terms."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise

from rtv_fairseq.arrays import Floats
from rtv_fairseq.assets import Assets
from rtv_fairseq.terms.term import Term, locate
from rtv_fairseq.text.words import Span, fold, split_words, word_spans

ORDERS = ("sorted", "random", "given", "oracle", "learned")
_LINKS_AT_ONCE = 1 << 18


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


def aligned_places(source: str, terms: Sequence[Term], assets: Assets) -> list[float]:
    """For each term, where its best-aligned source word starts; infinity if none aligns.

    That word is the best over all the term's words, and the earliest on a tie.
    """
    spans, links = word_links(source, [term.text for term in terms], assets)
    aligned = (spans[int(link.max(0).argmax())][0] if link.any() else math.inf for link in links)
    return [term.place[0] if term.place else at for term, at in zip(terms, aligned, strict=True)]


def _keeping_source_order(numbers: list[int], terms: Sequence[Term]) -> list[int]:
    """The `ordered` terms take the same turns, but in the order of the source."""
    chained = [i for i in numbers if terms[i].ordered]
    in_turn = iter(sorted(chained, key=lambda i: terms[i].place or ()))
    return [next(in_turn) if terms[i].ordered else i for i in numbers] if chained else numbers


def term_order(
    order: str,
    source: str,
    terms: Sequence[Term],
    assets: Assets,
    reference: str = "",
    seed: int = 1,
) -> list[int]:
    """The terms' indices. `learned` leaves the order to the model. Terms with no place go last."""
    numbers = list(range(len(terms)))
    if len(terms) < 2:
        return numbers
    if order != "given":  # so that nothing depends on the order in the file
        numbers.sort(key=lambda i: (terms[i].text, terms[i].place or (), terms[i].variants))
    if order == "random":
        random.Random(f"{seed} {source}").shuffle(numbers)
    elif order in ("sorted", "oracle"):
        listed = [terms[i] for i in numbers]
        if order == "sorted":
            places = aligned_places(source, listed, assets)
        else:
            spans = locate([term.text for term in listed], reference)
            places = [span[0] if span else math.inf for span in spans]
        numbers.sort(key=dict(zip(numbers, places, strict=True)).__getitem__)
    return _keeping_source_order(numbers, terms)
