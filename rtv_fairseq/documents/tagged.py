"""A segment with its terms, in the shape in which it is cut up and put together again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from rtv_fairseq.documents.segment import BREAK, WORD, Part, Tag, shown
from rtv_fairseq.engines.request import Request
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text.words import Span


@dataclass
class Tagged:
    """A unit is a character or a tag, and spans here count units.

    A tag that takes the place of several units leaves empty ones after it, so no span ever moves.
    """

    units: list[Part]
    terms: list[Term]
    request: Request  # for its reference and what it bars
    is_phrase: bool = False  # it is only a part of its sentence

    @classmethod
    def of(cls, parts: Iterable[Part], request: Request) -> "Tagged":
        """The request's source is what a model reads of the parts."""
        units: list[Part] = []
        for part in parts:
            units += part if isinstance(part, str) else [part]
        tagged = cls(units, [], request)
        owners = tagged.owners() if request.terms else []
        for term in request.terms:
            place = term.place and (owners[term.place[0]], owners[term.place[1] - 1] + 1)
            if not any(_is_word_tag(unit) for unit in units[slice(*place or (0, 0))]):
                tagged.terms.append(term._replace(place=place))
        return tagged

    def owners(self) -> list[int]:
        """For each character that a model reads, its unit."""
        return [i for i, unit in enumerate(self.units) for _ in shown(unit)]

    def offsets(self) -> list[int]:
        """For each unit, and for the end, how many characters a model has read before it."""
        return list(accumulate((len(shown(unit)) for unit in self.units), initial=0))

    def source(self, span: Span | None = None) -> str:
        return "".join(map(shown, self.units[slice(*span)] if span else self.units))

    def pairs(self) -> list[Span]:
        """Each with both its tags, the longest first."""
        tags = {unit: i for i, unit in enumerate(self.units) if isinstance(unit, Tag)}
        spans = [(tags[t.opener], i + 1) for t, i in tags.items() if t.opener and t.opener in tags]
        return sorted(spans, key=lambda span: span[0] - span[1])

    def put(self, span: Span, tag: Tag) -> None:
        self.units[slice(*span)] = [tag, *[""] * (span[1] - span[0] - 1)]

    def cut(self, span: Span, terms: Sequence[Term]) -> "Tagged":
        moved = [term.moved(-span[0]) for term in terms]
        return replace(self, units=self.units[slice(*span)], terms=moved)

    def close_wordless_pairs(self) -> None:
        """A pair round no text, such as a link round a picture, is as one tag."""
        pairs, done = self.pairs(), 0
        texts = accumulate((isinstance(u, str) and bool(u.strip()) for u in self.units), initial=0)
        before = list(texts) if pairs else []
        for start, end in sorted(pairs):
            if start < done or before[start] != before[end]:
                continue
            if not any(_crosses((start, end), pair) for pair in pairs):
                inside, read, done = self.units[start:end], self.source((start, end)), end
                look = WORD if read.strip() else BREAK if BREAK in read else read[:1]
                ordered = any(isinstance(unit, Tag) and unit.ordered for unit in inside)
                self.put((start, end), Tag(shown=look, ordered=ordered, inside=inside))

    def core(self) -> Span:
        """Without the spaces and tags at either end that can stay where they are."""
        ends, start, end = dict(self.pairs()), 0, len(self.units)
        paired = {*ends, *(after - 1 for after in ends.values())}
        while start < end:
            if start not in paired and not shown(self.units[start]).strip():
                start += 1
            elif end - 1 not in paired and not shown(self.units[end - 1]).strip():
                end -= 1
            elif ends.get(start) == end:
                start, end = start + 1, end - 1
            else:
                break
        return start, end

    def separable(self, spans: Iterable[Span], wholes: Sequence[Span]) -> list[Span]:
        """The spans, grown until they cut no pair and none of `wholes`. They do not overlap."""
        pairs, grown = self.pairs(), list[Span]()
        for span in sorted(spans):
            if grown and span[1] <= grown[-1][1]:
                continue
            while more := [p for p in pairs if _crosses(span, p)] + [
                (a, b) for a, b in wholes if a < span[0] < b or a < span[1] < b
            ]:
                span = min(a for a, _ in [span, *more]), max(b for _, b in [span, *more])
            while grown and span[0] < grown[-1][1]:
                last = grown.pop()
                span = min(last[0], span[0]), max(last[1], span[1])
            grown.append(span)
        return grown


def _is_word_tag(unit: Part) -> bool:
    return isinstance(unit, Tag) and unit.is_word()


def _crosses(one: Span, other: Span) -> bool:
    (a, b), (c, d) = sorted([one, other])
    return a < c < b < d
