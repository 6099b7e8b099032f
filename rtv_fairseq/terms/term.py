"""A term, and where terms are in a text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rtv_fairseq.text.words import Span, is_spaced_letter


class Term(NamedTuple):
    """`place` is the characters of the source that it translates, where that is known."""

    text: str
    place: Span | None = None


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
