"""Markup that is written in a segment's text: pairs of tags, quoted sentences and ICU messages."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rtv_fairseq.documents.layout import BLOCK_TAG
from rtv_fairseq.documents.segment import BREAK, WORD, Part, Segment, Tag, merged, shown
from rtv_fairseq.documents.tagged import Tagged
from rtv_fairseq.engines.request import Request
from rtv_fairseq.limits import check_term_count
from rtv_fairseq.protected.literals import TAG, masked
from rtv_fairseq.text.sentences import quoted_sentences
from rtv_fairseq.text.words import UNSPACED_LETTERS, Span

_TAG = re.compile(rf"`[^`]{{1,200}}`|(?!(?i:{BLOCK_TAG}))(?=<(/?)([-\w:.]+)){TAG}")
_DEEPEST = 16  # deeper pairs are kept like lone tags

_CASE = r"\s*=?[-\w]+\s*\{"
_ICU = re.compile(
    rf"(?P<open>\{{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,(?:\s*offset:\s*\d+)?{_CASE})"
    rf"|(?P<argument>\{{\{{[^{{}}]*\}}\}}|\{{[^{{}}]*\}})|(?P<close>\}}\s*\}})|\}}{_CASE}|#"
)
_WIDE = re.compile(f"[{UNSPACED_LETTERS}、-〟！-／：-？]")
_LINE_END = re.compile(r"(?<![ \t])[ \t]*[\r\n][ \t\r\n]*")


def _tag_pairs(source: str) -> dict[Span, Span]:
    """By its opening tag, the closing one of each pair that has text in it and nests properly."""
    pairs: dict[Span, Span] = {}
    opened: list[re.Match[str]] = []
    for tag in _TAG.finditer(source):
        if tag[1] == "" and not tag[0].endswith("/>"):
            opened = [*opened[1 - _DEEPEST :], tag]
        elif tag[1] and tag[2] in (names := [opener[2] for opener in opened]):
            depth = len(names) - 1 - names[::-1].index(tag[2])
            if _TAG.sub("", source[opened[depth].end() : tag.start()]).strip():
                pairs[opened[depth].span()] = tag.span()
            del opened[depth:]
    return pairs


def written_pairs(line: Request) -> dict[Span, Span]:
    """A quotation has empty spans for its tags."""
    text = masked(line.source, [term.place for term in line.terms if term.place])
    pairs = _tag_pairs(text) if "</" in text else {}
    return pairs | {(a, a): (b, b) for a, b in quoted_sentences(text) if "<" not in text[a:b]}


def tagged(parts: Sequence[Part], line: Request, pairs: dict[Span, Span]) -> Tagged:
    """With these written pairs as tags. The line's source is what a model reads of the parts."""
    # A model that was trained on single sentences would drop some of the quoted ones.
    tags = {span: Tag(apart=span[0] == span[1], inside=[]) for span in pairs}
    closers = {closing: Tag(opener=tags[span], inside=[]) for span, closing in pairs.items()}
    points = {a: tag for (a, b), tag in (tags | closers).items() if a == b}
    units: list[Part] = []
    read = 0
    for part in parts if points else ():
        for unit in part if isinstance(part, str) else [part]:
            units += [points.pop(read), unit] if read in points else [unit]
            read += len(shown(unit))
    segment = Tagged.of([*units, *points.values()] if units else parts, line)
    owners = segment.owners() if pairs else []
    for span in pairs.items():
        ends = [(owners[a], owners[b - 1] + 1) for a, b in span if a < b]
        # In a document, one of its own tags may stand in an attribute.
        if ends and all(isinstance(u, str) for a, b in ends for u in segment.units[a:b]):
            for (start, end), tag in zip(ends, (tags[span[0]], closers[span[1]]), strict=True):
                tag.inside = segment.units[start:end]
                segment.put((start, end), tag)
    return segment


def _with_messages(parts: list[Part]) -> Iterator[Part]:
    """The syntax round the cases of an ICU message is as breaks, so each case is a cell."""
    depth = 0
    for part in parts:
        if isinstance(part, Tag) or not (depth or "{" in part):
            yield part
            continue
        done = 0
        for mark in _ICU.finditer(part):
            depth += bool(mark["open"])
            if depth and not mark["argument"]:
                yield part[done : mark.start()]
                yield Tag(shown=WORD if mark[0] == "#" else BREAK, inside=[mark[0]])
                done, depth = mark.end(), depth - bool(mark["close"])
        yield part[done:]


def _with_breaks(text: str) -> Iterator[Part]:
    done = 0
    for end in _LINE_END.finditer(text):
        yield from (text[done : end.start()], Tag(shown=BREAK, inside=[end[0]]))
        done = end.end()
    yield text[done:]


def _unwrapped(text: str) -> str:
    def joint(end: re.Match[str]) -> str:
        sides = text[end.start() - 1 : end.start()] + text[end.end() : end.end() + 1]
        return "" if len(_WIDE.findall(sides)) == 2 else " "

    return _LINE_END.sub(joint, text)


def _readable(segment: Segment) -> list[Part]:
    """Its parts, with no line end left in the text that lies between its first word and last."""
    parts = merged(_with_messages(merged(segment.parts)))
    worded = [i for i, part in enumerate(parts) if shown(part).strip()] or [0]
    result: list[Part] = []
    for i, part in enumerate(parts):
        if isinstance(part, Tag) or not ("\n" in part or "\r" in part):
            result.append(part)
        elif segment.keeps_line_breaks or not worded[0] <= i <= worded[-1]:
            result += _with_breaks(part)
        else:
            start = len(part) - len(part.lstrip()) if i == worded[0] else 0
            end = len(part.rstrip()) if i == worded[-1] else len(part)
            result += [*_with_breaks(part[:start]), _unwrapped(part[start:end])]
            result += _with_breaks(part[end:])
    return result


class SegmentJob(NamedTuple):
    segment: Segment
    parts: list[Part]
    request: Request  # its source is what a model reads of the parts


def segment_jobs(segments: Sequence[Segment]) -> list[SegmentJob]:
    """For those that have any text, held to the limits."""
    jobs = []
    for segment in segments:
        if any(isinstance(part, str) and part.strip() for part in segment.parts):
            parts = _readable(segment)
            tags = sum(isinstance(p, Tag) and not p.opener and p.shown != BREAK for p in parts)
            check_term_count(tags, segment.where)
            request = Request.of("".join(map(shown, parts)), (), segment.where)
            jobs.append(SegmentJob(segment, parts, request))
    return jobs
