"""Translating text that has inline tags, so that each tag comes out once, round its own words.

What a pair of tags encloses is translated first, and is then a term of the text around it. A tag
that stands alone is a term too. So the guarantee for terms is what keeps the tags.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from rtv_fairseq.engines.request import Request, Translation
from rtv_fairseq.limits import check_term_count
from rtv_fairseq.protected.literals import keeps_its_turn
from rtv_fairseq.terms.barred import Barred
from rtv_fairseq.terms.term import Term, lower
from rtv_fairseq.text.english import is_ordinary_word
from rtv_fairseq.text.words import Span, base_language, single_spaced

_STAND_IN = "X"  # what the model reads in the place of a lone tag
_LONGEST_SHOWN = 60  # and of longer enclosed text, which could not stay in one sentence
_FIRST_MARK = 0xF0000  # private-use characters, one for each lone tag, stand for it in the output


@dataclass(eq=False)
class Node:
    """A pair of tags and its content, or a lone tag. `tags` is the file format's own business."""

    tags: Any = None
    parts: list["str | Node"] = field(default_factory=list)
    verbatim: bool = False  # its text is not to be translated

    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.text() for part in self.parts)

    def is_lone(self) -> bool:
        return self.verbatim or not self.text().strip()


Part = str | Node


def _edges(parts: Sequence[Part]) -> tuple[int, int]:
    """The parts without the spaces and lone tags at either end, which stay where they are."""
    worded = [
        i
        for i, part in enumerate(parts)
        if (part.strip() if isinstance(part, str) else part.text().strip())
    ]
    return (worded[0], worded[-1] + 1) if worded else (0, 0)


@dataclass
class Job:
    """A node to translate. Spans count from the start of its segment's `source`."""

    node: Node
    start: int
    translated: slice  # of the node's parts
    source: str = ""
    children: list[tuple[Node, Span, "Job | None"]] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)
    output: str = ""
    barred: Barred = Barred()

    @classmethod
    def of(cls, node: Node, start: int = 0, whole: bool = False) -> "Job":
        """With `whole`, spaces at either end are part of the source too."""
        first, last = (0, len(node.parts)) if whole else _edges(node.parts)
        job = cls(node, start, slice(first, last))
        for part in node.parts[first:last]:
            at = start + len(job.source)
            if isinstance(part, str):
                job.source += part
                continue
            inner = None if part.is_lone() else cls.of(part, at, whole)
            job.source += inner.source if inner else _STAND_IN
            job.children.append((part, (at, start + len(job.source)), inner))
        return job

    def checked(self, where: str) -> Request:
        """The whole source without its tags, held to the limits."""
        check_term_count(sum(len(job.children) for _, job in self.levels()), where)
        return Request.of(self.source, (), where)

    def add(self, term: Term, place: Span) -> None:
        """Give a term to the innermost node that holds all of this place."""
        for _, (start, end), inner in self.children:
            if start <= place[0] and place[1] <= end:
                return inner.add(term, place) if inner else None
        return self.terms.append(term)

    def forbid(self, barred: Barred) -> None:
        for _, job in self.levels():
            job.barred = barred

    def levels(self, depth: int = 0) -> Iterator[tuple[int, "Job"]]:
        yield depth, self
        for _, _, inner in self.children:
            yield from inner.levels(depth + 1) if inner else ()

    def _child_terms(self) -> Iterator[Term]:
        for i, (_, span, inner) in enumerate(self.children):
            if inner and inner.output:
                yield Term(inner.output, span, ordered=keeps_its_turn(inner.output))
            else:
                yield Term(chr(_FIRST_MARK + i), span, stand_in=_STAND_IN)

    def request(self, is_phrase: bool) -> Request:
        """Its terms are its children, and then its own."""
        shown = list(self.source)
        for _, (start, end), _ in self.children:
            start, end = start - self.start, end - self.start
            if end - start > _LONGEST_SHOWN:  # its last character stays: it may end a sentence
                shown[start : end - 1] = [_STAND_IN, *[""] * (end - start - 2)]
        at = list(accumulate(map(len, shown), initial=0))
        terms = [
            term._replace(
                place=term.place
                and (at[term.place[0] - self.start], at[term.place[1] - self.start]),
                capitalizes=term.capitalizes and not is_phrase,
            )
            for term in (*self._child_terms(), *self.terms)
        ]
        return Request("".join(shown), terms, barred=self.barred)

    def finish(self, translation: Translation) -> None:
        """Put the translation in the place of the node's text."""
        output, spans = translation.text, translation.places[: len(self.children)]
        parts: list[Part] = []
        done = 0
        for span, i in sorted((span, i) for i, span in enumerate(spans) if span):
            parts += [output[done : span[0]], self.children[i][0]]
            done = span[1]
        # Where recoversat may drop terms, it still does not drop tags.
        dropped = [
            child for (child, _, _), span in zip(self.children, spans, strict=True) if not span
        ]
        self.node.parts[self.translated] = [*parts, output[done:], *dropped]
        self.output = single_spaced("".join(c for c in output if not _is_mark(c)))


def _is_mark(char: str) -> bool:
    return ord(char) >= _FIRST_MARK


def _as_phrase(translation: Translation, source: str, target_lang: str) -> Translation:
    """The model writes sentences and titles; inside a sentence, a phrase has no stop or capital."""
    output, places = translation.text, [place for place in translation.places if place]
    if not source.rstrip().endswith(tuple(".。．")):
        end = max((end for _, end in places), default=1)
        output = output[:end] + output[end:].rstrip(".。")
    word = output.partition(" ")[0]
    is_free = word not in source and all(start >= len(word) for start, _ in places)
    is_english = base_language(target_lang) == "en"
    if is_free and is_english and word.istitle() and is_ordinary_word(word.lower()):
        output = lower(word) + output[len(word) :]
    return translation._replace(text=output)


def translate_segments(
    segments: Sequence[Job],
    translate: Callable[[list[Request]], list[Translation]],
    target_lang: str,
) -> None:
    """Innermost first. Each node's parts are replaced by their translation."""
    by_depth: dict[int, list[tuple[Job, bool]]] = {}
    for segment in segments:
        for depth, job in segment.levels():
            is_phrase = job.source.strip() != segment.source.strip()
            by_depth.setdefault(depth, []).append((job, is_phrase))
    for depth in sorted(by_depth, reverse=True):
        results = translate([job.request(is_phrase) for job, is_phrase in by_depth[depth]])
        for (job, is_phrase), result in zip(by_depth[depth], results, strict=True):
            job.finish(_as_phrase(result, job.source, target_lang) if is_phrase else result)
