"""What an engine is asked, and what it answers."""

from collections.abc import Sequence
from typing import NamedTuple

from rtv_fairseq.limits import check_source, clean_terms
from rtv_fairseq.terms.barred import Barred
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text.words import Span


class Request(NamedTuple):
    source: str
    terms: Sequence[Term] = ()
    reference: str = ""  # for the oracle order
    barred: Barred = Barred()

    @classmethod
    def of(
        cls, source: str, terms: Sequence[str | Sequence[str]], where: str, reference: str = ""
    ) -> "Request":
        """From a user's input, checked against the limits."""
        check_source(source, where)
        return cls(source, [Term.of(listed) for listed in clean_terms(terms, where)], reference)


class Translation(NamedTuple):
    text: str
    score: float = 0.0
    # Where each of the request's terms landed. Only `allow_drop` leaves one with no place.
    places: Sequence[Span | None] = ()
