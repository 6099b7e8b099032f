"""Text that needs no model: it has no words, is in the target language already, or is one term."""

import re
from collections.abc import Sequence

from rtv_fairseq.documents.layout import LINE_BREAK
from rtv_fairseq.engines.request import Request, Translation
from rtv_fairseq.protected.literals import LATIN, UNIT, masked
from rtv_fairseq.terms.term import own_places
from rtv_fairseq.text.languages import is_surely_in, uses_latin_script
from rtv_fairseq.text.words import UNSPACED_LETTERS, Span, uses_spaces

_UNSPACED_LETTER = re.compile(f"(?![・･ー])[{UNSPACED_LETTERS}]")
_OTHER_THAN_LATIN = re.compile(rf"[^\W\d_{LATIN}]")
_LETTER = re.compile(r"[^\W\d_]")
_UNIT = re.compile(UNIT)
_LEAST_LETTERS = 12  # fewer say little about their language


def needs_no_translation(
    text: str, protected: Sequence[Span], source_lang: str, target_lang: str
) -> bool:
    """`protected` are the spans of its numbers, addresses and the like."""
    if not uses_spaces(source_lang):
        return not _UNSPACED_LETTER.search(text)
    words = masked(text, list(protected)).replace("\0", "")
    letter = _LETTER if uses_latin_script(source_lang) else _OTHER_THAN_LATIN
    if not letter.search(words) or _UNIT.fullmatch(words.strip()):
        return True
    if len(_LETTER.findall(words)) < _LEAST_LETTERS and not _UNSPACED_LETTER.search(words):
        return False
    return is_surely_in(target_lang, words, rather_than=source_lang)


def copied(request: Request) -> Translation:
    """The source, with each term in its place. A listed term that it lacks goes at the end."""
    source, terms = LINE_BREAK.sub(" ", request.source), request.terms
    text, done = "", 0
    places: list[Span | None] = [None] * len(terms)
    for (start, end), i in sorted((term.place, i) for i, term in enumerate(terms) if term.place):
        text += source[done:start]
        text += " " * text[-1:].isalnum()
        places[i] = len(text), len(text) + len(terms[i].text)
        text, done = text + terms[i].text + " " * source[end : end + 1].isalnum(), end
    text += source[done:]
    listed = [i for i, place in enumerate(places) if not place]
    found = own_places([terms[i].forms for i in listed], masked(text, [p for p in places if p]))
    for i, place in zip(listed, found, strict=True):
        if not place:
            text += " " * bool(text) + terms[i].text
        places[i] = place or (len(text) - len(terms[i].text), len(text))
    return Translation(text, 0.0, places)
