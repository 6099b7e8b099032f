"""Terms that a translation lacks, has too often, or may not have."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rtv_fairseq.checks.finding import Finding
from rtv_fairseq.engines.request import Request
from rtv_fairseq.terms.term import Term, lower, standing_alone
from rtv_fairseq.text.words import Span

_LONGEST_ENDING = 24  # a German compound may go on from a term


class TermUse(NamedTuple):
    term: Term
    place: Span | None  # in the translation
    surplus: list[Span]  # where it is again, beyond the times that it is called for


def term_uses(terms: Sequence[Term], target: str) -> list[TermUse]:
    """Each has a place of its own, as whole words in any letter case. The longest choose first."""
    text, taken = lower(target), bytearray(len(target))
    alike: dict[frozenset[str], list[int]] = {}
    for i, term in enumerate(terms):
        alike.setdefault(frozenset(map(lower, term.forms)), []).append(i)
    found = [
        (span, forms)
        for forms, numbers in alike.items()
        for form in forms
        for span in standing_alone(form, text, 0, _LONGEST_ENDING * terms[numbers[0]].takes_endings)
    ]
    found.sort(key=lambda each: (each[0][0] - each[0][1], each[0]))
    places: dict[frozenset[str], list[Span]] = {forms: [] for forms in alike}
    for is_surplus in (False, True):
        for (start, end), forms in found:
            if (is_surplus or len(places[forms]) < len(alike[forms])) and not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                places[forms].append((start, end))
    uses = {}
    for forms, numbers in alike.items():
        own: list[Span | None] = [*places[forms], *[None] * len(numbers)]
        for i, place in zip(numbers, own, strict=False):
            uses[i] = TermUse(terms[i], place, places[forms][len(numbers) :])
    return [uses[i] for i in range(len(terms))]


def term_findings(request: Request, uses: Sequence[TermUse], target: str) -> Iterator[Finding]:
    """`request.barred` has the forbidden forms."""
    wanted = Counter(use.term.text for use in uses)
    met = Counter(use.term.text for use in uses if use.place)
    for term, _, surplus in {use.term.text: use for use in uses}.values():
        source = (request.source[slice(*term.place)],) if term.place else ()
        name = f"{term.text!r}" + "".join(f", for {text}," for text in source)
        if not met[term.text]:
            yield Finding("missing-term", f"{name} is missing.", source)
        elif met[term.text] < wanted[term.text] and not term.place:
            # A translator may well write a pronoun where the source repeats a noun.
            yield Finding(
                "missing-term", f"{name} is there {met[term.text]} times of {wanted[term.text]}."
            )
        elif surplus and lower(term.text) not in lower(request.source):
            times = f"{wanted[term.text] + len(surplus)} times, and not {wanted[term.text]}"
            yield Finding("repeated-term", f"{name} is there {times}.", source)
    # Where a forbidden form differs from the right one by its case alone, the case decides.
    excused = [
        at
        for use in uses
        for at in (use.place, *use.surplus)
        if at
        and (target[slice(*at)] in use.term.forms or not request.barred.has(target[slice(*at)]))
    ]
    for text in dict.fromkeys(target[a:b] for a, b in request.barred.violations(target, excused)):
        yield Finding("forbidden-term", f"{text!r} is forbidden here.", (), (text,))
