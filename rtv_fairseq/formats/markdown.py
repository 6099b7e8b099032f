"""CommonMark, with GitHub's tables, footnotes and formulas, as markdown-it-py reads it."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from rtv_fairseq.documents.segment import BREAK, WORD, Part, Segment, Tag
from rtv_fairseq.errors import RtvError
from rtv_fairseq.formats.html import HtmlReader, tokens
from rtv_fairseq.formats.spliced import Piece, Slot, Spliced, escaped
from rtv_fairseq.text.words import Span

Rule = Callable[[StateInline, bool], bool]

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\r?\n.*?^(?:\1|\.\.\.)[ \t]*\r?$", re.S | re.M)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
# A task's box, an alert's label, a note's mark and a heading's anchor.
_LABEL = re.compile(r"\A\[[ xX]\] |\A\[![A-Z]+\]\n|\[\^[^\]\s]{1,99}\]|\{#[-\w]+\}\Z")
_INLINE_SYNTAX = re.compile(
    r"[\\`*\[\]]|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?])|&(?=#?\w+;)|(?<!/)~|!\Z|\$(?![\d{(\s])"
)
_BLOCK_SYNTAX = re.compile(
    r"(?m)^([ >]*)(?:(?=(?:#+|[-+])(?:\s|$)|[-=]+ *$)|(\d+)(?=[.)](?:\s|$)))"
)
_EMPHASIS = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "del"}
_WORDS = {"code_inline", "math_inline", "math_inline_double"}


def _label(state: StateInline, silent: bool) -> bool:
    if found := _LABEL.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("label", "", 0)
        state.pos = found.end()
    return bool(found)


def _noting_its_text(rule: Rule) -> Rule:
    """Inline tokens do not say where they are, so each rule notes what it took."""

    def noting(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if len(state.tokens) > count:
            last, raw = state.tokens[-1], state.src[start : state.pos]
            if last.type in ("link_close", "image") and not last.markup:
                opening = start + (last.type == "image")
                end = state.md.helpers.parseLinkLabel(state, opening, False)
                label, raw = state.src[opening + 1 : end], state.src[end : state.pos]
                # Where the text is also the key of its reference, the key has to stay.
                keyed = f"][{label}]" if raw in ("]", "][]") else raw
                last.meta |= {"label": label, "keyed": keyed}
            last.meta["raw"] = raw
        return True

    return noting


@functools.cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False)
    ruler: Any = parser.inline.ruler
    ruler.before("link", "label", _label)
    for name, rule in zip(ruler.get_active_rules(), list(ruler.getRules("")), strict=True):
        ruler.at(name, _noting_its_text(rule))
    return parser


def _escape(text: str) -> str:
    return _INLINE_SYNTAX.sub(r"\\\g<0>", text)


def _emphasis(part: Part) -> str | None:
    return _EMPHASIS.get(part.code[0]) if isinstance(part, Tag) and not part.shown else None


def _write(parts: list[Part], in_table: bool, in_paragraph: bool) -> str:
    text = escaped(parts, _escape)
    if wanted := sum(map(bool, map(_emphasis, parts))):
        parsed = _parser().parseInline(text)[0].children or ()
        # Whether * is emphasis depends on its neighbours, which are new. HTML's tags always are.
        if sum(token.markup in _EMPHASIS and token.nesting != 0 for token in parsed) != wanted:
            text = escaped(map(_as_html, parts), _escape)
    if in_paragraph:
        text = "\\" * text.startswith(">") + _BLOCK_SYNTAX.sub(r"\1\2\\", text)
    return text.replace("|", "\\|") if in_table else text


def _as_html(part: Part) -> Part:
    name = _emphasis(part)
    return Tag([f"<{'/' * bool(part.opener)}{name}>"]) if name and isinstance(part, Tag) else part


class Markdown(Spliced):
    def _add(self, children: Sequence[Token], segment: Segment, new_line: str, line: int) -> None:
        reader = HtmlReader(self)
        for before, token in zip([None, *children], children, strict=False):
            raw = token.meta.get("raw", "").replace("\n", " ")
            if token.type == "html_inline":
                for each in tokens(raw, line):
                    reader.add(each, segment)
            elif token.markup == "autolink" and token.nesting < 0:
                segment.lone([raw], WORD)
            elif any(t and t.markup == "autolink" and t.nesting > 0 for t in (before, token)):
                continue
            elif token.type in ("text", "text_special", "softbreak"):
                text = "\n" if token.type == "softbreak" else token.content
                segment.text(text) if reader.translates else segment.lone([_escape(text)], WORD)
            elif token.type == "hardbreak":
                segment.lone([("\\" if raw.startswith("\\") else "  ") + new_line], BREAK)
            elif token.type == "image":
                segment.lone(["![", self._alt(token, line), token.meta["keyed"]], WORD)
            elif token.nesting > 0:
                segment.open(token.tag, [token.markup or "["])
            elif token.nesting < 0:
                segment.close(token.tag, [token.markup or token.meta["keyed"].replace("\n", " ")])
            else:
                code = token.meta["raw"].replace("\n", new_line) if token.type == "label" else raw
                segment.lone([code], WORD * (token.type in _WORDS))

    def _alt(self, image: Token, line: int) -> Slot:
        self._add(image.children or (), segment := self.new_segment(line), " ", line)
        write = functools.partial(_write, in_table=False, in_paragraph=False)
        return Slot(segment, [image.meta["label"].replace("\n", " ")], write)

    def _spans(
        self, text: str, token: Token, starts: list[int], cell_from: int | None
    ) -> list[Span]:
        """Where each line of a token's content is. Markers come before it, and cells after."""
        spans = []
        for number, line in enumerate(token.content.split("\n"), (token.map or [0])[0]):
            line, start, end = line.strip(), starts[number], starts[number + 1]
            if cell_from is None:
                first = text.rfind(line, start, end)
            else:
                line = line.replace("|", "\\|")
                first = text.find(line, max(start, cell_from), end)
            if first < 0:
                raise RtvError(f"{self.name}, line {number + 1}: its Markdown cannot be read.")
            spans.append((first, first + len(line)))
        return spans

    def _pieces(self, text: str) -> Iterator[Piece]:
        matter = _FRONT_MATTER.match(text)
        body = re.sub(r"[^\r\n]", " ", matter[0]) + text[matter.end() :] if matter else text
        starts = list(accumulate(map(len, _LINE.findall(text)), initial=0))
        parsed, done, blocks = _parser().parse(body), 0, HtmlReader(self)
        for before, token in zip([None, *parsed], parsed, strict=False):
            first, last = token.map or (0, 0)
            if token.type == "html_block" and not token.level:
                yield text[done : starts[first]]
                yield from blocks.pieces(text[starts[first] : starts[last]], first + 1)
                done = starts[last]
            elif token.type == "inline" and token.content and before and blocks.translates:
                in_table = before.type in ("td_open", "th_open")
                spans = self._spans(text, token, starts, done if in_table else None)
                indent = text[starts[first + 1] : spans[1][0]] if spans[1:] else ""
                segment, count = self.new_segment(first + 1), len(self.segments)
                self._add(token.children or (), segment, self.line_end + indent, first + 1)
                yield text[done : spans[0][0]]
                done = spans[-1][1]
                is_paragraph = before.type == "paragraph_open"
                write = functools.partial(_write, in_table=in_table, in_paragraph=is_paragraph)
                yield Slot(segment, [text[spans[0][0] : done]], write, self.segments[count:])
        yield text[done:]

    def _read(self, data: bytes) -> None:
        self.pieces = list(self._pieces(self._text(data)))
