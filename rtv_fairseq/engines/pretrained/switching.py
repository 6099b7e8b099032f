"""A request as a model that never saw a term reads it: with its terms written into the source.

Such models copy a word of the target language where they find one, and often inflect it.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rtv_fairseq.engines.pretrained.subwords import Subwords, surface
from rtv_fairseq.terms.term import Term, capitalized, stand_in_names
from rtv_fairseq.text.words import is_letter

_LONGEST_SHOWN = 80  # in characters


class Wanted(NamedTuple):
    """A term, by what the model may write for it."""

    term: Term
    spellings: dict[str, str]  # each with the form that it stands for
    is_a_stand_in: bool


def _wanted(term: Term, target: Subwords, names: Iterator[str]) -> Wanted:
    forms = (*term.forms, *map(capitalized, term.forms)) if term.capitalizes else term.forms
    spellable = (f for f in forms if len(f) <= _LONGEST_SHOWN and target.can_spell(f))
    spellings = {surface(target.tokens(form)).strip(): form for form in spellable}
    if spellings and not term.stand_in:
        return Wanted(term, spellings, False)
    return Wanted(term, {term.stand_in or next(names): term.text}, True)


def wanted_terms(source: str, terms: Sequence[Term], target: Subwords) -> list[Wanted]:
    names = stand_in_names(source)
    return [_wanted(term, target, names) for term in terms]


def switched(source: str, wanted: Iterable[Wanted], source_side: Subwords) -> str:
    """With each of these terms in the place of its source words, if the model can read it."""
    text, done = "", 0
    shown = ((each.term.place, next(iter(each.spellings))) for each in wanted)
    for (start, end), spelling in sorted((place, spelling) for place, spelling in shown if place):
        if start >= done and source_side.can_spell(spelling):
            text += source[done:start]
            text += " " * is_letter(text[-1:]) + spelling + " " * is_letter(source[end : end + 1])
            done = end
    return text + source[done:]
