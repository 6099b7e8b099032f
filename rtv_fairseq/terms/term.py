"""A term, and where terms are in a text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

from rtv_fairseq.text.words import Span, is_spaced_letter

_NAMES = "XYZWV"
_GOES_ON = re.compile(r"[.,]\d")


class Term(NamedTuple):
    """A set of forms, of which the search places exactly one. `text` is the one a model reads."""

    text: str
    place: Span | None = None  # the characters of the source that it translates, if known
    variants: tuple[str, ...] = ()  # its other forms
    stand_in: str = ""  # what a model reads instead of text that would mean nothing to it
    ordered: bool = False  # such terms keep the order that they have in the source
    capitalizes: bool = False  # it takes a capital to open a sentence
    takes_endings: bool = False  # free text may add letters to its end
    verbatim: bool = False  # no punctuation may join it in a way that changes what it says
    source_text: str = ""  # what it translates, where that has not been looked for yet

    @classmethod
    def of(cls, forms: Sequence[str], source_text: str = "") -> "Term":
        return cls(forms[0], None, tuple(forms[1:]), source_text=source_text)

    @property
    def forms(self) -> tuple[str, ...]:
        return self.text, *self.variants

    def with_forms(self, forms: Iterable[str]) -> "Term":
        text, *variants = dict.fromkeys(forms)
        return self._replace(text=text, variants=tuple(variants))

    def moved(self, by: int) -> "Term":
        place = self.place
        return self._replace(place=(place[0] + by, place[1] + by)) if place and by else self


def capitalized(form: str) -> str:
    """To open a sentence. A word with a capital or a digit in it, such as `pH`, is a name."""
    word = form.replace("-", " ").partition(" ")[0]
    return form[0].title() + form[1:] if word.isalpha() and word.islower() else form


def occurrences(term: str, text: str, whole_words: bool = True) -> Iterator[Span]:
    start = text.find(term)
    while start >= 0:
        end = start + len(term)
        joined = (is_spaced_letter(text[start - 1 : start]) and is_spaced_letter(term[0])) or (
            is_spaced_letter(text[end : end + 1]) and is_spaced_letter(term[-1])
        )
        if whole_words and joined:
            start = text.find(term, start + 1)
        else:
            yield start, end
            start = text.find(term, end)


def lower(text: str) -> str:
    """Lower case, with every character at its old place."""
    return text.replace("İ", "i").lower()  # the one letter whose lower case is longer


def locate(
    terms: Sequence[str], text: str, parts_of_words: bool = True, match_case: bool = False
) -> list[Span | None]:
    """A place of its own for each term, the longest choosing first; None where there is none.

    Whole words are preferred to parts of words.
    """
    if not match_case:
        terms, text = [lower(term) for term in terms], lower(text)
    places: list[Span | None] = [None] * len(terms)
    taken = bytearray(len(text))
    for whole_words in (True, False) if parts_of_words else (True,):
        for i in sorted(range(len(terms)), key=lambda i: -len(terms[i])):
            found = () if places[i] else occurrences(terms[i], text, whole_words)
            for start, end in found:
                if not any(taken[start:end]):
                    places[i], taken[start:end] = (start, end), b"\1" * (end - start)
                    break
    return places


def standing_alone(form: str, text: str, start: int = 0, ending: int = 0) -> Iterator[Span]:
    """Where no letter touches a form, but for an `ending`, and it is not in a longer number."""
    while (first := text.find(form, start)) >= 0:
        last = stop = first + len(form)
        while stop < last + ending and text[stop : stop + 1].isalpha() and form[-1].isalpha():
            stop += 1
        before, after = text[max(first - 2, 0) : first], text[stop : stop + 2]
        in_a_number = (_GOES_ON.match(before[::-1]) and form[0].isdigit()) or (
            _GOES_ON.match(after) and form[-1].isdigit()
        )
        is_alone = not (in_a_number or is_spaced_letter(before[-1:]) or is_spaced_letter(after[:1]))
        if is_alone:
            yield first, last
        start = last if is_alone else first + 1


def stand_in_names(source: str) -> Iterator[str]:
    """Letters for a model to read and write in the place of terms. The source has none of them."""
    return cycle([name for name in _NAMES if not any(standing_alone(name, source))] or _NAMES)


def own_places(terms: Sequence[Sequence[str]], text: str) -> list[Span | None]:
    """Where the text already keeps the guarantee for each term, which is given by its forms."""
    places: list[Span | None] = [None] * len(terms)
    present = [(i, form) for i, forms in enumerate(terms) for form in forms if form in text]
    taken = bytearray(len(text))
    for i, form in sorted(present, key=lambda found: -len(found[1])):
        for start, end in () if places[i] else standing_alone(form, text):
            if not any(taken[start:end]):
                places[i], taken[start:end] = (start, end), b"\1" * (end - start)
                break
    return places
