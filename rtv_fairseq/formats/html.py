"""HTML. The standard library's parser says where each tag is, and so the rest can be copied."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from html.parser import HTMLParser
from itertools import accumulate, pairwise
from types import MappingProxyType
from typing import NamedTuple

from bs4.dammit import EncodingDetector

from rtv_fairseq.documents.segment import BREAK, WORD, Part, Segment
from rtv_fairseq.formats.document import NOT_TO_TRANSLATE, Document
from rtv_fairseq.formats.spliced import Piece, Slot, Spliced, escaped

_INLINE = re.compile(
    "a|abbr|acronym|b|bdi|bdo|big|br|cite|code|data|del|dfn|em|font|i|img|input|ins|kbd|mark|math"
    "|nobr|picture|q|rb|rp|rt|ruby|s|samp|small|span|strike|strong|sub|sup|svg|time|tt|u|var|wbr"
).fullmatch
_VOID = re.compile("area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr").fullmatch
_CODE = {"code", "kbd", "math", "pre", "samp", "svg", "textarea", "tt", "var"}
_UNREAD = {"script", "style", "rt", "rp"}
_ENDED_BY_THE_NEXT = {"dd", "dt", "li", "option", "p", "td", "th", "tr"}
_LOOKS = {"br": BREAK, "img": WORD, "input": WORD}
_READ_ATTRIBUTES = {"title", "alt", "placeholder", "aria-label"}
_ATTRIBUTE = re.compile(r"""([^\s"'<>/=]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")

_write_text = partial(escaped, escape=partial(html.escape, quote=False))


class Token(NamedTuple):
    kind: str  # start, end, lone, text or other
    line: int
    name: str = ""
    attributes: Mapping[str, str | None] = MappingProxyType({})
    raw: str = ""


class _Tokenizer(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[tuple[int, Token]] = []

    def _add(
        self, kind: str, name: str = "", attributes: Iterable[tuple[str, str | None]] = ()
    ) -> None:
        line, column = self.getpos()
        self.found.append((column, Token(kind, line, name, dict(attributes))))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add("lone" if _VOID(tag) else "start", tag, attrs)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add("lone", tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        self._add("end", tag)

    def handle_data(self, data: str) -> None:
        self._add("text")

    def handle_comment(self, data: str) -> None:
        self._add("other")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


def tokens(text: str, first_line: int = 1) -> Iterator[Token]:
    """Together they are the whole text."""
    parser = _Tokenizer()
    with suppress(AssertionError):  # as it meets a malformed <![ section; the rest is copied
        parser.feed(text)
        parser.close()
    lines = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    found = [(lines[token.line - 1] + column, token) for column, token in parser.found]
    other = Token("other", 1)
    for (start, token), (end, _) in pairwise([(0, other), *found, (len(text), other)]):
        if start < end:
            yield token._replace(line=token.line + first_line - 1, raw=text[start:end])


def _stated(token: Token) -> bool | None:
    """Whether an element says that it is to be translated."""
    if "notranslate" in (token.attributes.get("class") or "").split():
        return False
    answer = token.attributes.get("translate", "inherit") or "yes"
    return {"yes": True, "no": False}.get(answer.lower())


class HtmlReader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._open: list[tuple[str, bool]] = []  # each element, and whether its text is translated
        self._depths: dict[str, list[int]] = {}

    @property
    def translates(self) -> bool:
        return self._open[-1][1] if self._open else True

    def _close(self, name: str) -> None:
        depth = (self._depths.get(name) or [len(self._open)])[-1]
        while len(self._open) > depth:
            self._depths[self._open.pop()[0]].pop()

    def _with_attributes(self, token: Token) -> list[Piece]:
        attributes, names = token.attributes, set(_READ_ATTRIBUTES)
        if token.name == "meta" and attributes.get("name") == "description":
            names.add("content")
        if token.name == "input" and attributes.get("type") in ("button", "submit", "reset"):
            names.add("value")
        pieces: list[Piece] = []
        done = 0
        for found in _ATTRIBUTE.finditer(token.raw):
            group = found.lastindex or 0
            if found[1].lower() in names and found[group].strip():
                segment = self._document.new_segment(token.line, keeps_line_breaks=True)
                segment.text(html.unescape(found[group]))
                write = partial(_quoted, quote='"' * (group == _ATTRIBUTE.groups))
                pieces += token.raw[done : found.start(group)], Slot(segment, [found[group]], write)
                done = found.end(group)
        return [*pieces, token.raw[done:]]

    def _tag(self, token: Token) -> list[Piece]:
        """Its pieces. The open elements change with it."""
        if token.kind == "end":
            self._close(token.name)
        if token.kind not in ("start", "lone"):
            return [token.raw]
        if token.name in _ENDED_BY_THE_NEXT and self._open and self._open[-1][0] == token.name:
            self._close(token.name)
        stated = _stated(token)
        self._document.left[NOT_TO_TRANSLATE] += stated is False and not _INLINE(token.name)
        is_free = self.translates if stated is None else stated
        if token.kind == "start":
            is_code = token.name in _UNREAD or (token.name in _CODE and not stated)
            self._depths.setdefault(token.name, []).append(len(self._open))
            self._open.append((token.name, is_free and not is_code))
        return self._with_attributes(token) if is_free else [token.raw]

    def add(self, token: Token, segment: Segment) -> list[Piece]:
        """Add a token that is within a segment, and give its pieces."""
        pieces = self._tag(token)
        if token.kind == "text" and self.translates:
            segment.text(html.unescape(token.raw))
        elif token.kind == "text":
            segment.lone(pieces, "" if self._open[-1][0] in _UNREAD else WORD)
        elif token.kind == "start":
            segment.open(token.name, pieces)
        elif token.kind == "end":
            segment.close(token.name, pieces)
        else:
            segment.lone(pieces, _LOOKS.get(token.name, ""))
        return pieces

    def pieces(self, text: str, first_line: int = 1) -> Iterator[Piece]:
        slot = None
        for token in tokens(text, first_line):
            is_in_line = bool(_INLINE(token.name)) or token.kind in ("text", "other")
            is_blank = token.kind == "other" or (token.kind == "text" and token.raw.isspace())
            if slot is None and is_in_line and self.translates and not is_blank:
                yield (slot := Slot(self._document.new_segment(token.line), [], _write_text))
            # The shapes of an inline picture or formula are not blocks.
            if slot and (is_in_line or self._depths.get("svg") or self._depths.get("math")):
                slot.original.extend(self.add(token, slot.segment))
            else:
                slot = None
                yield from self._tag(token)


def _quoted(parts: list[Part], quote: str) -> str:
    return quote + escaped(parts, html.escape) + quote


class Html(Spliced):
    def _read(self, data: bytes) -> None:
        self.pieces = list(HtmlReader(self).pieces(self._text(data)))
        declared = EncodingDetector.find_declared_encoding(data, is_html=True)
        if data.isascii() and declared not in (None, "utf-8"):
            self.encoding = "ascii"  # which fits whatever it declares

    def _encoded(self, text: str) -> bytes:
        """In its own encoding, which it may declare."""
        return text.encode(self.encoding, "xmlcharrefreplace")
