"""The parts of a line that are translated, and what stays round them: tabs, indents and bullets."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rtv_fairseq.protected.japanese_counters import UNITS
from rtv_fairseq.protected.literals import UNIT, masked
from rtv_fairseq.text.words import Span, uses_spaces

BLOCK_TAG = r"</?(?:p|div|br|hr|[uod]l|li|d[dt]|h[1-6]|table|t[rdh]|title)(?:\s[^<>]{0,1000})?/?>"
_BETWEEN_CELLS = re.compile(rf"\t|{BLOCK_TAG}", re.IGNORECASE)
_DIGIT, _LETTER = "[0-9０-９]", "[a-zａ-ｚ]"
_MARKER = re.compile(
    rf"""
    \s+ | \ufeff | [・･•‣◦○●◎■□◆◇▪▶►▷▸★☆※→⇒✓✔☐☑①-⒛❶-❿] | (?: [-*+–—>] | \#{{1,6}} ) (?=\s)
    | [(（\[] (?: {_DIGIT}{{1,2}} | {_LETTER} | [ivx]{{2,4}} ) [)）\]] (?![をはがのにとへも、~〜～])
    | (?: {_DIGIT}{{1,3}} | {_LETTER} ) [)）]
    | {_DIGIT}{{1,3}} (?: [.．] {_DIGIT}{{1,3}} )* [.．] (?! {_DIGIT} | [a-z] )
    | {_LETTER} [.．] (?=\s)
    """,
    re.VERBOSE,
)
# 1.2 opens a heading, unless a unit or a particle follows or the line is a sentence.
_SECTION_NUMBER = re.compile(
    rf"{_DIGIT}{{1,2}}(?:[.．]{_DIGIT}{{1,2}})+\s+"
    rf"(?![a-zぁ-ん倍万億~〜～-]|{UNIT}(?![A-Za-z])|以[上下内降]|{'|'.join(UNITS)})(?=.*[^\s.。]\s*$)"
)
_CLOSERS = dict(zip('（(「『“"', '）)」』”"', strict=True))
_IN_SPACED_TEXT = str.maketrans("（）「」『』。、！？：；", '()"""".,!?:;')
_WIDE = re.compile("[！-～]+")
LINE_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


class Part(NamedTuple):
    """A span of the source to translate, and the text to write round its translation."""

    span: Span
    before: str = ""
    after: str = ""
    opens_cell: bool = True  # else a space may have to part it from the sentence before


def _after_markers(text: str, start: int, end: int) -> int:
    while marker := _MARKER.match(text, start, end) or _SECTION_NUMBER.match(text, start, end):
        start = marker.end()
    return start


def _cell_spans(text: str) -> Iterator[Span]:
    start = 0
    for end, following in (*(m.span() for m in _BETWEEN_CELLS.finditer(text)), (len(text), 0)):
        first = _after_markers(text, start, end)
        last = first + len(text[first:end].rstrip())
        if first < last:
            yield first, last
        start = following


def _before_words(markers: str, language: str) -> str:
    """A list number as the target's script has it: ２．仕様 becomes "2. Specification"."""
    if not (markers and uses_spaces(language)) or markers.endswith(">"):
        return markers
    markers = _WIDE.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), markers)
    return markers + " " * (markers[-1] in ".)]" or markers[-1].isalnum())


def cells(source: str, kept_whole: Sequence[Span], target_lang: str) -> list[Part]:
    """There is always one, though it may be empty."""
    parts, done = [], 0
    for start, end in _cell_spans(masked(source, list(kept_whole))):
        layout = LINE_BREAK.sub(" ", source[done:start])
        row, tab, markers = layout.rpartition("\t")
        parts.append(Part((start, end), row + tab + _before_words(markers, target_lang)))
        done = end
    rest = LINE_BREAK.sub(" ", source[done:].rstrip("\r\n"))
    if not parts:
        return [Part((len(source), len(source)), rest)]
    return [*parts[:-1], parts[-1]._replace(after=rest)] if rest else parts


def enclosed(text: str) -> bool:
    """Whether the text is whole sentences inside one pair of brackets or quotation marks."""
    closer = _CLOSERS.get(text[:1])
    return (
        bool(closer) and text.find(closer or "", 1) == len(text) - 1 and text[-2] in "。．.！!？?"
    )


def punctuated_for(language: str, text: str) -> str:
    return text.translate(_IN_SPACED_TEXT) if uses_spaces(language) else text
