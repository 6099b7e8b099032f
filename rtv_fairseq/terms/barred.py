"""The opposite of a term: forms that a translation's free text may not have."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rtv_fairseq.terms.term import Term, lower, occurrences, standing_alone
from rtv_fairseq.text.english import inflections
from rtv_fairseq.text.words import Span, base_language, is_spaced_letter, uses_spaces

# What free text without digits may not have. A percent sign would change a number's unit.
NUMERIC = re.compile(r"[\d%％¹²³⁰-⁹¼-¾⅐-⅞①-⑳]")
_LONGEST_ENDING = 3
_WORD = re.compile("[a-z]+")
_NUMERAL = re.compile(r"\d+(?:[.,]\d+)*")


@functools.lru_cache(maxsize=1 << 10)
def _by_first_word(forms: frozenset[str]) -> dict[str, list[str]]:
    """Under "" are those that do not start with a word of ASCII letters."""
    by_word = defaultdict(list)
    for form in forms:
        word = _WORD.match(lower(form))
        by_word[word[0] if word else ""].append(form)
    return dict(by_word)


class Barred(NamedTuple):
    """`forms` are whole words. One in lower case is barred in any case, and any other as typed.

    `numerals` are the only strings of digits that free text may have; None allows any.
    """

    forms: frozenset[str] = frozenset()
    numerals: frozenset[str] | None = None
    forbidden: frozenset[str] = frozenset()  # terms, which are barred in any case and any form
    ending: int = 0  # how many letters a forbidden term may take and still be itself

    def in_language(self, language: str) -> "Barred":
        """With every form that the forbidden terms have in it."""
        if not self.forbidden:
            return self
        is_english = base_language(language) == "en"
        forms = (
            f for t in map(lower, self.forbidden) for f in (inflections(t) if is_english else [t])
        )
        ending = _LONGEST_ENDING * (uses_spaces(language) and not is_english)
        return self._replace(forbidden=frozenset(forms), ending=ending)

    def has(self, text: str) -> bool:
        return lower(text) in self.forbidden

    def _places(self, text: str) -> Iterator[Span]:
        lowered, by_word = lower(text), _by_first_word(self.forms)
        for word in by_word.keys() & {"", *_WORD.findall(lowered)}:
            for form in by_word[word]:
                yield from occurrences(form, lowered if form in lowered else text)
        for form in sorted(self.forbidden):
            yield from standing_alone(form, lowered, 0, self.ending)
        if self.numerals is not None:
            yield from (n.span() for n in _NUMERAL.finditer(text) if n[0] not in self.numerals)

    def violations(self, text: str, term_places: Iterable[Span | None]) -> Iterator[Span]:
        """What lies inside a term breaks nothing: the guarantee comes first."""
        terms = [place for place in term_places if place]
        for start, end in self._places(text):
            if not any(first <= start and end <= last for first, last in terms):
                yield start, end

    def strictly(self, terms: Sequence[Term]) -> "Barred":
        """With no digits at all, and with the start of each form that a term would complete."""
        texts = tuple(lower(form) for term in terms for form in term.forms)
        starts = {
            form[:cut].rstrip()
            for form in self.forms | self.forbidden
            for cut in range(1, len(form))
            if not (is_spaced_letter(form[cut - 1]) and is_spaced_letter(form[cut]))
            if (rest := lower(form[cut:]).lstrip())
            if any(text.startswith(rest) or rest.startswith(text) for text in texts)
        }
        return self._replace(forms=self.forms | starts, numerals=self.numerals and frozenset())

    def ends(self, text: str) -> bool:
        """Whether `text` ends in a barred form, should its last word end there too."""
        lowered = lower(text)
        for form in self.forbidden:
            start = max(len(text) - len(form) - self.ending, 0)
            found = standing_alone(form, lowered, start, self.ending)
            if any(
                end == len(text) or (self.ending and lowered[end:].isalpha()) for _, end in found
            ):
                return True
        return any(
            not (is_spaced_letter(form[0]) and is_spaced_letter(text[: -len(form)][-1:]))
            for form in self.forms
            if lowered.endswith(form) or text.endswith(form)
        )
