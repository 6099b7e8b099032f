"""What an engine is asked, and what it answers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rtv_fairseq.limits import Avoided, Listed, check_source, clean_terms, forms_of
from rtv_fairseq.terms.barred import Barred
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text.words import Span


class Request(NamedTuple):
    source: str
    terms: Sequence[Term] = ()
    reference: str = ""  # for the oracle order
    barred: Barred = Barred()

    @classmethod
    def listing(cls, source: str, listed: Sequence[Listed], reference: str = "") -> "Request":
        if all(isinstance(term, str) for term in listed):
            return cls(source, [Term(str(term)) for term in listed], reference)
        terms = [Term.of(forms, getattr(t, "source", "")) for t in listed if (forms := forms_of(t))]
        avoided = frozenset(term.text for term in listed if isinstance(term, Avoided))
        return cls(source, terms, reference, Barred(forbidden=avoided))

    @classmethod
    def of(cls, source: str, terms: Any, where: str, reference: str = "") -> "Request":
        """From a user's input, checked against the limits."""
        check_source(source, where)
        return cls.listing(source, clean_terms(terms, where), reference)


class Translation(NamedTuple):
    text: str
    score: float = 0.0
    # Where each of the request's terms landed. Only `allow_drop` leaves one with no place.
    places: Sequence[Span | None] = ()
