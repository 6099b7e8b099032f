"""Spelling rules where a term meets free text: articles, the opening capital, and spaces."""

import re
from collections.abc import Sequence

from rtv_fairseq.engines.request import Translation
from rtv_fairseq.terms.term import Term, capitalized
from rtv_fairseq.text.english import takes_an
from rtv_fairseq.text.words import Span

_ARTICLE = re.compile(r"(?<![^\s(\"“])(?:[Aa]n?|[Tt]he) $")
_OWN_ARTICLE = re.compile(r"(?:[Tt]he|an?)(?: |$)")
_WORD_CHARACTER = re.compile(r"\w")
_CLOSING_MARKS = re.compile(r"(?:['’]s\b)?[.,;:!?)\]\"']*")
_ASCII_MARK = re.compile(r"[!-/:-@\[-`{-~]")


def _with_article(free: str, form: str, opens: bool) -> str:
    """The free text before a term, with an article that suits it. `opens`: it has no words yet."""
    article = free.endswith(("a ", "A ", "n ", "e ")) and _ARTICLE.search(
        free, max(len(free) - 4, 0)
    )
    if not article:
        return free
    start, word = article.start(), article[0]
    if _OWN_ARTICLE.match(form):
        return free[:start]
    is_a_name = word[0] == "A" and not (opens and not _WORD_CHARACTER.search(free, 0, start))
    if word[0] in "Tt" or is_a_name:  # as in "type A"
        return free
    return f"{free[:start]}{word[0]}{'n' * takes_an(form)} "


def _after_verbatim(term: Term, free: str, following: str) -> str:
    """With a space wherever joined text would lengthen a number or an address."""
    end = marks.end() if (marks := _CLOSING_MARKS.match(free)) else 0
    touching = (free[end:] or following)[:1]
    if end:
        joins = touching.isascii() and touching.strip() != ""
    else:
        is_a_hyphen = touching == "-" and not term.stand_in
        joins = bool(_ASCII_MARK.match(touching)) and not is_a_hyphen
    return f"{free[:end]} {free[end:]}" if joins else free


def _after(term: Term | None, written: str, free: str, following: str) -> str:
    """The free text after a term. One that ends in a stop, as "p.m." does, needs no second."""
    if term and written[-1] in ".!?" and free[:1] == "." and free[1:2] != ".":
        free = free[1:]
    return _after_verbatim(term, free, following) if term and term.verbatim else free


def _needs_a_space(written: str, term: Term, form: str) -> bool:
    """Whether a mark before a number or an address would become part of it, as in -5 or .5."""
    if not _ASCII_MARK.match(written[-1:]) or written[-1] in "([\"'":
        return written[-1:] in ("−", "±")
    is_a_hyphen = written[-1] == "-" and written[-2:-1].isalnum()
    return not (is_a_hyphen and form[0].isalnum() and not term.stand_in)


def fitted(translation: Translation, terms: Sequence[Term], english: bool) -> Translation:
    """A term itself changes only by a capital, and only if it `capitalizes`."""
    text, written, done, last = translation.text, "", 0, None
    places: list[Span | None] = [None] * len(terms)
    for (start, end), i in sorted((at, i) for i, at in enumerate(translation.places) if at):
        term, form = terms[i], text[start:end]
        free = _after(last, written, text[done:start], form)
        written += _with_article(free, form, opens=last is None) if english else free
        if term.verbatim and _needs_a_space(written, term, form):
            written += " "
        if term.capitalizes and last is None and not _WORD_CHARACTER.search(written):
            form = capitalized(form)
        places[i] = len(written), len(written) + len(form)
        written, done, last = written + form, end, term
    rest = _after(last, written, text[done:], "")
    return Translation(written + rest, translation.score, places)
