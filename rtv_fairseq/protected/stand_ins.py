"""The source as a model reads it: without the text that would only confuse it."""

import re
from collections.abc import Sequence
from itertools import accumulate, cycle

from rtv_fairseq.protected.finder import Protected
from rtv_fairseq.terms.term import Term, stand_in_names

_COUNTS = ("12", "13", "14")
_INTEGER = re.compile(r"%(?:\d+\$)?l*[diu]")
_COUNTER = re.compile(" ?[件個回人名枚本台行秒分時日年つ]")


def with_stand_ins(
    source: str, found: Sequence[Protected], others: Sequence[Term] = ()
) -> tuple[str, list[Term]]:
    """The new source, and the terms `others` and then `found` with their places in it."""
    terms, characters = list(others), None
    has_opaque = any(item.is_opaque for item in found)
    names, counts = stand_in_names(source if has_opaque else ""), cycle(_COUNTS)
    for term, shown, is_opaque, _ in found:
        assert term.place
        start, end = term.place
        if is_opaque:
            is_a_count = _INTEGER.fullmatch(term.text) or _COUNTER.match(source, end)
            shown = next(counts if is_a_count else names)
            term = term._replace(stand_in=shown, variants=())
        if shown:
            characters = characters or list(source)
            characters[start:end] = [shown, *[""] * (end - start - 1)]
        terms.append(term)
    if characters is None:
        return source, terms
    at = list(accumulate(map(len, characters), initial=0))
    moved = [t._replace(place=t.place and (at[t.place[0]], at[t.place[1]])) for t in terms]
    return "".join(characters), moved
