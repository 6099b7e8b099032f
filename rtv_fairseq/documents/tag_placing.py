"""Putting tags into a translation, so that pairs are nested as they were in the source."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from rtv_fairseq.documents.projection import SURE, Projection
from rtv_fairseq.documents.segment import Part, Tag
from rtv_fairseq.documents.tagged import Tagged
from rtv_fairseq.text.words import Span

_LEAST_EVIDENCE = 1.0  # in nats, that a pair has found its words
_LEAST_LENGTH = 0.65  # of those words, as a share of the pair's text translated alone


class TagPlacing:
    """Outer pairs go in first. `lone` has the tags that the search placed, by their token."""

    def __init__(self, segment: Tagged, projection: Projection, lone: dict[int, Tag]) -> None:
        self._units, self._projection, self._lone = segment.units, projection, lone
        self._at, self._pairs = segment.offsets(), segment.pairs()
        self._items: list[int | Tag] = list(range(len(projection.tokens)))
        self._placed: list[Span] = []

    def _tag(self, unit: int) -> Tag:
        tag = self._units[unit]
        assert isinstance(tag, Tag)
        return tag

    def _read(self, span: Span) -> Span:
        return self._at[span[0]], self._at[span[1]]

    def phrases(self) -> Iterator[str]:
        for pair in self._pairs:
            yield from self._projection.phrases(self._read(pair))

    def _faults(self, span: Span, after: Tag | None = None) -> list[int]:
        """For each gap between items, how many pairs a tag there would wrongly enter or leave."""
        steps, outer = {after: -1}, int(after is not None)
        for start, end in self._placed:
            holds = start < span[0] and span[1] < end
            if holds or end <= span[0] or span[1] <= start:
                step, outer = -1 if holds else 1, outer + holds
                steps |= {self._tag(start): step, self._tag(end - 1): -step}
        changes = (steps.get(item, 0) if isinstance(item, Tag) else 0 for item in self._items)
        return list(accumulate(changes, initial=outer))

    def _gap(self, span: Span, after: Tag | None = None) -> int:
        """For a tag that encloses nothing. It follows others that came to the same place."""
        wanted, faults = self._projection.point(self._at[span[0]]), self._faults(span, after)
        tokens = list(accumulate((isinstance(item, int) for item in self._items), initial=0))
        return min(range(len(faults)), key=lambda i: (faults[i], abs(tokens[i] - wanted), -i))

    def _best_run(
        self, scores: Sequence[float], faults: Sequence[int]
    ) -> tuple[float, Span | None]:
        """The items with the highest sum, by Kadane's algorithm."""
        best, run, total, start = -SURE / 2, None, 0.0, 0
        for i, item in enumerate(self._items):
            if faults[i] or faults[i + 1]:
                total = 0.0
            elif isinstance(item, int) and scores[item]:
                total, start = (total, start) if total > 0 else (0.0, i)
                total += scores[item]
                best, run = (total, (start, i + 1)) if total > best else (best, run)
        return best, run

    def _holds_its_own(self, pair: Span, run: Span) -> bool:
        """Whether the run has each term and tag that the pair had, and no other tag."""
        (start, end), held = self._read(pair), set(self._items[slice(*run)])
        for (a, b), place in self._projection.wholes:
            token, was_in = self._projection.tokens_at(place).start, a < end and start < b
            if (token in held) != was_in and (was_in or token in self._lone):
                return False
        return True

    def _is_long_enough(self, pair: Span, run: Span, alone: Mapping[str, str]) -> bool:
        """Against the pair's text translated alone. Else the sentence has left some of it out."""
        items, tokens = self._items[slice(*run)], self._projection.tokens
        found = "".join(tokens[item] for item in items if isinstance(item, int))
        expected = "".join(alone[phrase] for phrase in self._projection.phrases(self._read(pair)))
        return len(found) >= _LEAST_LENGTH * len(expected)

    def place_pairs(self, alone: Mapping[str, str]) -> list[Span]:
        """Every pair gets a place. The result is those whose place is only a guess."""
        guessed = []
        for pair in self._pairs:
            scores = self._projection.scores(self._read(pair), alone).tolist()
            evidence, run = self._best_run(scores, self._faults(pair))
            is_enough = evidence >= _LEAST_EVIDENCE or (evidence > 0 and not self._has_words(pair))
            is_placed = run and is_enough and self._holds_its_own(pair, run)
            if not (run and is_placed and self._is_long_enough(pair, run, alone)):
                guessed.append(pair)
            start, end = run or [self._gap(pair)] * 2
            self._items.insert(end, self._tag(pair[1] - 1))
            self._items.insert(start, self._tag(pair[0]))
            self._placed.append(pair)
        return guessed

    def _has_words(self, pair: Span) -> bool:
        return any(isinstance(unit, str) and unit.isalnum() for unit in self._units[slice(*pair)])

    def finished(self) -> list[Part]:
        """With the tags that no model read, such as bookmarks, in their order."""
        present, last = {*self._items, *self._lone.values()}, None
        for i, unit in enumerate(self._units):
            if isinstance(unit, Tag) and unit not in present:
                self._items.insert(self._gap((i, i + 1), last), unit)
                last = unit
        tokens = self._projection.tokens
        return [i if isinstance(i, Tag) else self._lone.get(i, tokens[i]) for i in self._items]
