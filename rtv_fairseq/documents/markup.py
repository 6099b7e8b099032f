"""Pairs of tags in plain text, and quoted sentences: what they hold is translated by itself."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from rtv_fairseq.documents.inline import Job, Node, Part, translate_segments
from rtv_fairseq.documents.layout import BLOCK_TAG
from rtv_fairseq.documents.sentence_assignment import assign_sentences
from rtv_fairseq.engines.engine import Engine
from rtv_fairseq.engines.request import Request, Translation
from rtv_fairseq.protected.literals import TAG, masked
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text.sentences import quoted_sentences
from rtv_fairseq.text.words import Span

_TAG = re.compile(rf"`[^`]{{1,200}}`|(?!(?i:{BLOCK_TAG}))(?=<(/?)([-\w:.]+)){TAG}")
_DEEPEST = 16  # deeper pairs are kept like lone tags


def _pairs(source: str) -> dict[Span, Span]:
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


def _tree(source: str, pairs: dict[Span, Span]) -> Node:
    path, done = [Node()], 0
    for start, end in sorted([*pairs, *pairs.values()]):
        path[-1].parts.append(source[done:start])
        if closing := pairs.get((start, end)):
            path[-1].parts.append(node := Node((source[start:end], source[slice(*closing)])))
            path.append(node)
        else:
            path.pop()
        done = end
    path[0].parts.append(source[done:])
    return path[0]


def _written(part: Part) -> str:
    if isinstance(part, str):
        return part
    opening, closing = part.tags or ("", "")
    return opening + "".join(map(_written, part.parts)) + closing


def _job(line: Request, pairs: dict[Span, Span], engine: Engine) -> Job:
    """With each of the line's terms given to the pair of tags that it belongs in."""
    job = Job.of(_tree(line.source, pairs), whole=True)
    job.forbid(line.barred)
    tags = sorted([*pairs, *pairs.values()])
    ends, removed = [end for _, end in tags], [0, *accumulate(b - a for a, b in tags)]

    def without_tags(at: int) -> int:
        return at - removed[bisect_right(ends, at)]

    cuts = sorted({0, *(without_tags(start) for start, _ in tags), len(job.source)})
    stretches = list(pairwise(cuts))
    terms: list[Term] = [
        term._replace(
            place=term.place and (without_tags(term.place[0]), without_tags(term.place[1]))
        )
        for term in line.terms
    ]
    for term, stretch in zip(
        terms, assign_sentences(job.source, terms, stretches, engine, False), strict=True
    ):
        job.add(term, term.place or stretches[stretch])
    return job


def translate_with_markup(
    lines: Sequence[Request],
    translate: Callable[[list[Request]], list[Translation]],
    engine: Engine,
) -> list[str]:
    jobs = {}
    for i, line in enumerate(lines):
        text = masked(line.source, [term.place for term in line.terms if term.place])
        pairs = _pairs(text) if "</" in text else {}
        # A model that was trained on single sentences would drop some of these.
        pairs |= {(a, a): (b, b) for a, b in quoted_sentences(text) if "<" not in text[a:b]}
        if pairs:
            jobs[i] = _job(line, pairs, engine)
    plain = iter(translate([line for i, line in enumerate(lines) if i not in jobs]))
    translate_segments(list(jobs.values()), translate, engine.target_lang)
    return [_written(jobs[i].node) if i in jobs else next(plain).text for i in range(len(lines))]
