"""The stated limits on one line of input, and what a term may hold."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rtv_fairseq.errors import RtvError

MAX_LINE_CHARACTERS = 20_000
MAX_TERMS = 500
MAX_TERM_CHARACTERS = 1_024
MAX_ALTERNATIVES = 64
MAX_BEAM = 64
MAX_UNPACKED_BYTES = 256 << 20  # of a document, a termbase or a workbook


@dataclass(frozen=True)
class Sourced:
    """An entry of one line's own glossary."""

    source: str
    translations: tuple[str, ...]


@dataclass(frozen=True)
class Avoided:
    text: str


Listed = str | tuple[str, ...] | Sourced | Avoided  # as users list it; a tuple has alternatives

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


def clean_term(typed: str, where: str) -> str:
    """The term without the spaces round it."""
    term = typed.strip() if isinstance(typed, str) else typed
    _check_text(term, "a term", MAX_TERM_CHARACTERS, where)
    if _BREAK.search(term):
        raise RtvError(f"{where}: the term {term!r} holds a tab or a line break.")
    return term


def _clean_alternatives(typed: Sequence[str], where: str) -> str | tuple[str, ...]:
    if len(typed) > MAX_ALTERNATIVES:
        raise RtvError(
            f"{where}: a term has {len(typed):,} alternatives; the limit is {MAX_ALTERNATIVES}."
        )
    forms = tuple(dict.fromkeys(filter(None, (clean_term(form, where) for form in typed))))
    return forms if len(forms) > 1 else "".join(forms)


def _clean_listed(typed: Any, where: str) -> Listed:
    if isinstance(typed, list | tuple):
        return _clean_alternatives(typed, where)
    return typed if isinstance(typed, Sourced | Avoided) else clean_term(typed, where)


def sourced(source: Any, typed: Any, where: str) -> Listed:
    forms = _clean_alternatives(typed if isinstance(typed, list | tuple) else [typed], where)
    return forms and Sourced(
        clean_term(source, where), (forms,) if isinstance(forms, str) else forms
    )


def clean_terms(terms: Sequence[Any] | Mapping[str, Any], where: str) -> list[Listed]:
    """A mapping is a glossary for the line. Empty terms are left out."""
    if isinstance(terms, Mapping):
        terms = [sourced(source, typed, where) for source, typed in terms.items()]
    if not isinstance(terms, list | tuple):
        raise RtvError(f"{where}: the terms must be a list of strings, not {type(terms).__name__}.")
    cleaned = [term for typed in terms if (term := _clean_listed(typed, where))]
    check_term_count(len(cleaned), where)
    return cleaned


def forms_of(listed: Listed) -> tuple[str, ...]:
    """Those of which the output has to have one."""
    if isinstance(listed, Sourced):
        return listed.translations
    return () if isinstance(listed, Avoided) else (listed,) if isinstance(listed, str) else listed
