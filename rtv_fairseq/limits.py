"""The stated limits on one line of input, and what a term may hold."""

import re
from collections.abc import Sequence

from rtv_fairseq.errors import RtvError

MAX_LINE_CHARACTERS = 20_000
MAX_TERMS = 500
MAX_TERM_CHARACTERS = 1_024
MAX_BEAM = 64
MAX_UNPACKED_BYTES = 256 << 20  # of a TBX, XLIFF or xlsx file

_SURROGATE = re.compile("[\ud800-\udfff]")
_BREAK = re.compile("[\t\n\r]")


def _check_text(text: str, what: str, limit: int, where: str) -> None:
    if not isinstance(text, str):
        raise RtvError(f"{where}: {what} must be a string, not {type(text).__name__}.")
    if len(text) > limit:
        raise RtvError(f"{where}: {what} has {len(text):,} characters; the limit is {limit:,}.")
    if _SURROGATE.search(text):
        raise RtvError(f"{where}: {what} holds half of a surrogate pair, which is not text.")


def check_source(source: str, where: str) -> None:
    _check_text(source, "the source", MAX_LINE_CHARACTERS, where)


def check_term_count(count: int, where: str) -> None:
    if count > MAX_TERMS:
        raise RtvError(f"{where}: there are {count:,} terms; the limit is {MAX_TERMS} a line.")


def clean_terms(terms: Sequence[str], where: str) -> list[str]:
    """The terms without the spaces round them, empty ones left out."""
    if not isinstance(terms, list | tuple):
        raise RtvError(f"{where}: the terms must be a list of strings, not {type(terms).__name__}.")
    cleaned = []
    for typed in terms:
        term = typed.strip() if isinstance(typed, str) else typed
        _check_text(term, "a term", MAX_TERM_CHARACTERS, where)
        if _BREAK.search(term):
            raise RtvError(f"{where}: the term {term!r} holds a tab or a line break.")
        if term:
            cleaned.append(term)
    check_term_count(len(cleaned), where)
    return cleaned
