"""SubRip. A cue's lines are translated as one text, but for those of different speakers."""

import re
import textwrap
from collections.abc import Iterator
from functools import partial

from rtv_fairseq.documents.segment import BREAK, Part, Segment
from rtv_fairseq.errors import RtvError
from rtv_fairseq.formats.spliced import Piece, Slot, Spliced
from rtv_fairseq.text.words import uses_spaces

_TIME = r"\d+:\d+:\d+(?:[,.:]\d+)?"
_CUE = re.compile(rf"^(?:[ \t]*\d+[ \t]*\r?\n)?[ \t]*{_TIME} *--> *{_TIME}.*\n?", re.MULTILINE)
_CODE = re.compile(
    r"<(/?)([biu]|font)\b[^<>]*>|\{\\[^{}]*\}|\r?\n(?=(?:<\w>)?[-－―])", re.IGNORECASE
)
_WIDEST, _WIDEST_UNSPACED = 42, 20  # characters in a line, by common practice


def _add(text: str, segment: Segment) -> None:
    done = 0
    for code in _CODE.finditer(text):
        segment.text(text[done : code.start()])
        done = code.end()
        if code[2]:
            (segment.close if code[1] else segment.open)(code[2].lower(), code[0])
        else:
            segment.lone(code[0], BREAK * code[0].isspace())
    segment.text(text[done:])


def _wrapped(line: str, spaced: bool) -> list[str]:
    """In as few lines as fit, of about one length."""
    count = -(-len(_CODE.sub("", line)) // (_WIDEST if spaced else _WIDEST_UNSPACED)) or 1
    if not spaced:
        cuts = [mark.end() for mark in re.finditer("[、。，！？](?=[^」）<])", line)]
        at = min(cuts, key=lambda cut: abs(2 * cut - len(line)), default=0)
        return [line[:at], line[at:]] if at and count > 1 else [line]
    wrap = partial(textwrap.wrap, line, break_long_words=False, break_on_hyphens=False)
    widths = range(len(line) // count or 1, len(line) + 2)
    return next(lines for lines in map(wrap, widths) if len(lines) <= count)


class Srt(Spliced):
    def _write(self, parts: list[Part]) -> str:
        # No line may end inside a tag, and the text has no NUL.
        text = "".join(p if isinstance(p, str) else p.code.replace(" ", "\0") for p in parts)
        spaced = uses_spaces(self.target_lang)
        lines = (line for whole in re.split(r"\r?\n", text) for line in _wrapped(whole, spaced))
        return self.line_end.join(lines).replace("\0", " ")

    def _pieces(self, text: str) -> Iterator[Piece]:
        cues, done, line = list(_CUE.finditer(text)), 0, 1
        if (head := text[: cues[0].start()] if cues else text).strip():
            line += head[: -len(head.lstrip())].count("\n")
            raise RtvError(f"{self.name}, line {line}: a cue's number and times should be here.")
        for cue, end in zip(cues, [*(cue.start() for cue in cues[1:]), len(text)], strict=False):
            line += text.count("\n", done, cue.end())
            yield text[done : cue.end()]
            said = text[cue.end() : end].rstrip()
            if (at := said.find("-->")) >= 0 and re.search(r"\d:\d", said):
                line += said.count("\n", 0, at)
                raise RtvError(f"{self.name}, line {line}: these are not the times of a cue.")
            _add(said, segment := self.new_segment(line))
            yield Slot(segment, [said], self._write)
            done, line = cue.end() + len(said), line + said.count("\n")
        yield text[done:]

    def _read(self, data: bytes) -> None:
        self.pieces = list(self._pieces(self._text(data)))
