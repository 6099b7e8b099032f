"""The paper's orders for a sentence's terms."""

import math
import random
from collections.abc import Callable, Sequence

from rtv_fairseq.engines.request import Request
from rtv_fairseq.terms.term import Term, locate

ORDERS = ("sorted", "random", "given", "oracle", "learned")

# From a source and terms, where in the source each term's own words start.
SourcePositions = Callable[[str, Sequence[str]], list[float]]


def _keeping_source_order(numbers: list[int], terms: Sequence[Term]) -> list[int]:
    """The `ordered` terms take the same turns, but in the order of the source."""
    chained = [i for i in numbers if terms[i].ordered]
    in_turn = iter(sorted(chained, key=lambda i: terms[i].place or ()))
    return [next(in_turn) if terms[i].ordered else i for i in numbers] if chained else numbers


def term_order(
    order: str, request: Request, positions: SourcePositions, seed: int = 1
) -> list[int]:
    """The terms' indices. `learned` leaves the order to the model. Terms with no place go last."""
    source, terms, reference, _ = request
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
            aligned = positions(source, [term.text for term in listed])
            places = [t.place[0] if t.place else at for t, at in zip(listed, aligned, strict=True)]
        else:
            spans = locate([term.text for term in listed], reference)
            places = [span[0] if span else math.inf for span in spans]
        numbers.sort(key=dict(zip(numbers, places, strict=True)).__getitem__)
    return _keeping_source_order(numbers, terms)
