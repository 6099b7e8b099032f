"""Translating text that has inline tags, so that each tag comes out once, round its own words.

What a pair of tags encloses is translated first, and is then a term of the text around it. A tag
that stands alone is a term too. So the guarantee for terms is what keeps the tags.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from rtv_fairseq.decoding.engine import Request
from rtv_fairseq.limits import check_term_count
from rtv_fairseq.terms.term import Term, locate
from rtv_fairseq.text.vocabulary import Vocabulary
from rtv_fairseq.text.words import Span, single_spaced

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
    source: str = ""
    children: list[tuple[Node, Span, "Job | None"]] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)
    output: str = ""

    @classmethod
    def of(cls, node: Node, start: int = 0) -> "Job":
        job, (first, last) = cls(node, start), _edges(node.parts)
        for part in node.parts[first:last]:
            at = start + len(job.source)
            if isinstance(part, str):
                job.source += part
                continue
            inner = None if part.is_lone() else cls.of(part, at)
            job.source += inner.source if inner else _STAND_IN
            job.children.append((part, (at, start + len(job.source)), inner))
        return job

    def checked(self, where: str) -> Request:
        """The whole source without its tags, held to the limits."""
        check_term_count(sum(len(job.children) for _, job in self.levels()), where)
        return Request.of(self.source, (), where)

    def add(self, term: Term) -> None:
        """Give a placed term to the innermost node that holds all of it."""
        assert term.place
        for _, (start, end), inner in self.children:
            if start <= term.place[0] and term.place[1] <= end:
                return inner.add(term) if inner else None
        return self.terms.append(term)

    def levels(self, depth: int = 0) -> Iterator[tuple[int, "Job"]]:
        yield depth, self
        for _, _, inner in self.children:
            yield from inner.levels(depth + 1) if inner else ()

    def _child_texts(self) -> list[str]:
        return [
            (inner and inner.output) or chr(_FIRST_MARK + i)
            for i, (_, _, inner) in enumerate(self.children)
        ]

    def request(self) -> Request:
        shown = list(self.source)
        spans = [(start - self.start, end - self.start) for _, (start, end), _ in self.children]
        for start, end in spans:
            if end - start > _LONGEST_SHOWN:  # its last character stays: it may end a sentence
                shown[start : end - 1] = [_STAND_IN, *[""] * (end - start - 2)]
        at = list(accumulate(map(len, shown), initial=0))
        spans += [(t.place[0] - self.start, t.place[1] - self.start) for t in self.terms if t.place]
        texts = [*self._child_texts(), *(term.text for term in self.terms)]
        terms = [Term(text, (at[a], at[b])) for text, (a, b) in zip(texts, spans, strict=True)]
        return Request("".join(shown), terms)

    def finish(self, output: str) -> None:
        """Put the translation in the place of the node's text."""
        texts = [term.text for term in self.request().terms]
        spans = locate(texts, output, match_case=True)[: len(self.children)]
        parts: list[Part] = []
        done = 0
        for span, i in sorted((span, i) for i, span in enumerate(spans) if span):
            parts += [output[done : span[0]], self.children[i][0]]
            done = span[1]
        # Tags whose words run into those of others cannot be told apart; they are not lost.
        missing = [
            child for (child, _, _), span in zip(self.children, spans, strict=True) if not span
        ]
        first, last = _edges(self.node.parts)
        self.node.parts[first:last] = [*parts, output[done:], *missing]
        self.output = single_spaced("".join(c for c in output if not _is_mark(c)))


def _is_mark(char: str) -> bool:
    return ord(char) >= _FIRST_MARK


def _as_phrase(output: str, job: Job, vocabulary: Vocabulary) -> str:
    """The model writes sentences and titles; inside a sentence, a phrase has no stop or capital."""

    def rarity(text: str) -> float:
        return vocabulary.surprisal(vocabulary.encode(text))

    terms = [term.text for term in job.request().terms]
    if not job.source.rstrip().endswith(tuple(".。．")) and not output.endswith(tuple(terms)):
        output = output.rstrip(".。") or output
    word = output.partition(" ")[0]
    if (
        word.istitle()
        and not output.startswith(tuple(terms))
        and rarity(word.lower()) < rarity(word)
    ):
        return word.lower() + output[len(word) :]
    return output


def translate_segments(
    segments: Sequence[tuple[Job, Sequence[Term]]],
    translate: Callable[[list[Request]], list[str]],
    vocabulary: Vocabulary,
) -> None:
    """Innermost first. Each node's parts are replaced by their translation."""
    by_depth: dict[int, list[tuple[Job, bool]]] = {}
    for segment, terms in segments:
        for term in terms:
            segment.add(term)
        for depth, job in segment.levels():
            by_depth.setdefault(depth, []).append((job, job.source != segment.source))
    for depth in sorted(by_depth, reverse=True):
        outputs = translate([job.request() for job, _ in by_depth[depth]])
        for (job, is_phrase), output in zip(by_depth[depth], outputs, strict=True):
            job.finish(_as_phrase(output, job, vocabulary) if is_phrase else output)
