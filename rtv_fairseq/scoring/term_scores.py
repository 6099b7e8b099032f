"""How an output treats its terms: which it misses, which it repeats, and their order."""

import math
from collections import Counter
from collections.abc import Sequence

from rtv_fairseq.limits import Listed, forms_of
from rtv_fairseq.scoring.ribes import rising_pairs
from rtv_fairseq.terms.term import occurrences


def as_written(terms: Sequence[Listed], output: str) -> list[str]:
    """Of each term's alternatives, the longest that the output has, or else the first."""

    def written(forms: Sequence[str]) -> str:
        present = (form for form in forms if form.lower() in output.lower())
        return max(present, key=len, default=forms[0])

    return [
        written(forms) if forms[1:] else forms[0] for term in terms if (forms := forms_of(term))
    ]


def missed_terms(output: str, terms: Sequence[str]) -> list[str]:
    """By WAT's rule: a term is there if it is a substring, both sides lower-cased."""
    output = output.lower()
    return [term for term in terms if term.lower() not in output]


def repeated_terms(output: str, terms: Sequence[str], reference: str | None) -> list[str]:
    """Terms that the output has, as whole words in any case, more often than it should.

    That is as often as the reference has them, and at least as often as the list does.
    """

    def count(term: str, text: str) -> int:
        return sum(1 for _ in occurrences(term.lower(), text.lower()))

    listed = "\t".join(terms)
    return [
        term
        for term in Counter(terms)
        if count(term, output) > max(count(term, listed), count(term, reference or ""))
    ]


def kendall_tau(output: str, reference: str, terms: Sequence[str]) -> float | None:
    """Over the first occurrences of the distinct terms that both have; None with fewer than two."""

    def first(term: str, text: str) -> int:
        return next(occurrences(term, text), (text.find(term), 0))[0]

    output, reference = output.lower(), reference.lower()
    places = [(first(t, reference), first(t, output)) for t in {term.lower() for term in terms}]
    places = [pair for pair in places if min(pair) >= 0]
    if len(places) < 2:
        return None
    # Within a tie in the reference, each sort puts the pairs where they are not counted.
    agreeing = rising_pairs([ours for _, ours in sorted(places, key=lambda p: (p[0], -p[1]))])
    differing = rising_pairs([-ours for _, ours in sorted(places)])
    return (agreeing - differing) / math.comb(len(places), 2)
