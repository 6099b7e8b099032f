"""A sentence as the model gets it: what must be kept is a term, and other numbers are barred."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from rtv_fairseq.engines.engine import Engine
from rtv_fairseq.engines.request import Request, Translation
from rtv_fairseq.protected.finder import Finder, Protected
from rtv_fairseq.protected.literals import masked
from rtv_fairseq.protected.stand_ins import with_stand_ins
from rtv_fairseq.terms.term import Term, lower, own_places
from rtv_fairseq.text.words import Span


class Guarded(NamedTuple):
    """`request` has the given terms that are `kept`, and then the protected ones."""

    request: Request
    kept: Sequence[int]
    held: dict[int, list[int]]  # by a term of `request`: the given terms that are inside it

    def places(self, given: Sequence[Term], translation: Translation) -> Sequence[Span | None]:
        """Those of the given terms."""
        if not self.held:
            return translation.places[: len(given)]
        places = dict(zip(self.kept, translation.places, strict=False))
        for holder, numbers in self.held.items():
            start, end = translation.places[holder] or (0, 0)
            inside = own_places([given[i].forms for i in numbers], translation.text[start:end])
            for i, place in zip(numbers, inside, strict=True):
                places[i] = place and (start + place[0], start + place[1])
        return [places[i] for i in range(len(given))]


def _holding(term: Term, listed: dict[int, Term]) -> tuple[Term, list[int]]:
    """The term with only its forms that hold the most listed terms, and which those are."""
    whole = "\t".join(term.forms)
    near = [i for i, other in listed.items() if any(form in whole for form in other.forms)]
    if not near:
        return term, []
    inside = {}
    for form in term.forms:
        places = own_places([listed[i].forms for i in near], form)
        inside[form] = [i for i, place in zip(near, places, strict=True) if place]
    most = max(inside.values(), key=len)
    return term.with_forms(form for form in inside if inside[form] == most), most


def _outside_listed_terms(found: Sequence[Protected], listed: Sequence[Term]) -> list[Protected]:
    """Those that are not within a listed term, as 1600 is within "the battle of 1600"."""
    text = unicodedata.normalize("NFKC", "\t".join(t.text for t in listed if not t.variants))
    forms = [[unicodedata.normalize("NFKC", form) for form in item.term.forms] for item in found]
    exact = own_places(forms, text)
    rest = lower(masked(text, [place for place in exact if place]))
    # A listed term may have "Third" for "third", but "it" does not stand for IT.
    loose = own_places([() if at else some for at, some in zip(exact, forms, strict=True)], rest)
    return [item for item, *at in zip(found, exact, loose, strict=True) if not any(at)]


def _visible(char: str) -> bool:
    return not char.isspace() and unicodedata.category(char) not in ("Cc", "Cf")


class Protection:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._known: set[str] = set()
        self.finder = Finder(engine.source_lang, engine.target_lang)

    def _unknown_characters(self, source: str, taken: list[Span]) -> list[Protected]:
        """The model cannot translate them, so they are carried over."""
        if self._known.issuperset(source):
            return []
        if not (unknown := self._engine.unknown_spans(source)):
            self._known.update(char for char in source if not unicodedata.combining(char))
            return []
        text, wanted = masked(source, taken), [False] * len(source)
        for start, end in unknown:
            wanted[start:end] = map(_visible, text[start:end])
        runs = (list(run) for is_in, run in groupby(range(len(text)), wanted.__getitem__) if is_in)
        return [Protected(Term(text[r[0] : r[-1] + 1], (r[0], r[-1] + 1))) for r in runs]

    def guarded(self, sentence: Request, found: Sequence[Protected]) -> Guarded:
        """`found` is what `finder` has found in the sentence."""
        source, given, reference, given_bars = sentence
        taken = [term.place for term in given if term.place] + [item.span for item in found]
        barred = self.finder.barred(source, taken)
        barred = barred._replace(forbidden=given_bars.forbidden) if given_bars.forbidden else barred
        found = [*found, *self._unknown_characters(source, taken)]
        if not found:
            return Guarded(Request(source, given, reference, barred), range(len(given)), {})

        listed = {i: term for i, term in enumerate(given) if not term.place}
        holders, inside, others = [], [], []
        for item in found:
            term, numbers = _holding(item.term, listed)
            if numbers:
                holders.append(item._replace(term=term))
                inside.append(numbers)
                listed = {i: other for i, other in listed.items() if i not in numbers}
            else:
                others.append(item)
        if listed and others:
            others = _outside_listed_terms(others, list(listed.values()))
        kept = [i for i, term in enumerate(given) if term.place or i in listed]
        source, terms = with_stand_ins(source, holders + others, [given[i] for i in kept])
        held = dict(enumerate(inside, len(kept)))
        return Guarded(Request(source, terms, reference, barred), kept, held)
