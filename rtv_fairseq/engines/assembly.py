"""Free text and terms joined into a translation, with spaces wherever the guarantee needs them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rtv_fairseq.terms.term import Term
from rtv_fairseq.text.words import Span, is_letter, is_spaced_letter, single_spaced


class Placed(NamedTuple):
    """A term, and the free text that comes before it."""

    before: str
    number: int
    form: str
    is_joined: bool  # the model put no space before it


def _gap(left: str, right: str, closed: tuple[bool, bool], wanted: bool, spaced: bool) -> str:
    """What goes between two stretches of text. No letter may touch one that is `closed`."""
    if not spaced:
        return " " if is_spaced_letter(left) and is_spaced_letter(right) else ""
    touching = (closed[1] and is_letter(left)) or (closed[0] and is_letter(right))
    return " " if wanted or touching else ""


def assembled(
    placed: Iterable[Placed], rest: str, terms: Sequence[Term], spaced: bool
) -> tuple[str, list[Span | None]]:
    """The text, and where each term is in it. `spaced`: whether its language has spaces."""
    written, last = "", None
    places: list[Span | None] = [None] * len(terms)
    for free, number, form, is_joined in (*placed, Placed(rest, -1, "", False)):
        if words := single_spaced(free):
            if last:
                closed = not last.takes_endings, False
                written += _gap(written[-1], words[0], closed, free[0] == " ", spaced)
            written, last = written + words, None
        if form:
            if written:
                wanted = not is_joined or free[-1:] == " "
                written += _gap(written[-1], form[0], (last is not None, True), wanted, spaced)
            places[number] = len(written), len(written) + len(form)
            written, last = written + form, terms[number]
    return written, places
