"""Which words of a translation stand for a stretch of its source.

Where the search put a term, a number or a sentence is known. Each other word is weighed by the
model's lexical table, and by whether the stretch has that word when it is translated alone.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rtv_fairseq.arrays import Floats
from rtv_fairseq.documents.layout import punctuated_for
from rtv_fairseq.engines.engine import Engine
from rtv_fairseq.protected.literals import MASK, masked
from rtv_fairseq.text.words import UNSPACED_LETTERS, Span, covered, fold, whole_word_spans

Link = tuple[Span, Span]  # in the source, and in the translation

SURE = 1000.0
_IN_PHRASE = 2.0  # in nats, as the table's evidence is
# Such words as "of", "the" and の are in a phrase's translation by chance.
_TELLING = re.compile(rf"....|(?![ぁ-ん])[{UNSPACED_LETTERS}]")
_STEM = 5
_NEUTRAL_SHARE = 0.6  # of a sentence: a longer stretch takes in the words that nothing explains
_PUNCTUATION = 0.3
_BEFORE_A_POINT = 4  # characters
_LETTER = re.compile(r"[^\W_]")


class _Sides(NamedTuple):
    """A sentence's free text, inside a span and outside it."""

    inside: str
    outside: str
    middle: float  # of the span, as a share of the sentence

    def have_words(self) -> bool:
        return bool(_LETTER.search(self.inside) and _LETTER.search(self.outside))


def _in_phrase(words: Sequence[str], phrase: Sequence[str], middle: float) -> Floats:
    """1 for the phrase's words. Of one that comes too often, those nearest the span are taken."""
    longest, found = max(map(len, phrase), default=0), np.zeros(len(words), np.float32)
    stems = [fold(word)[:_STEM] for word in words]
    telling = (w for w in phrase if _TELLING.search(w) or len(w) == longest)
    wanted = Counter(fold(word)[:_STEM] for word in telling)
    for stem, count in wanted.items():
        places = [i for i, own in enumerate(stems) if own == stem]
        places.sort(key=lambda i: abs((i + 0.5) / len(words) - middle))
        found[places[:count]] = 1
    return found


class Projection:
    def __init__(
        self,
        source: str,
        output: str,
        sentences: Sequence[Link],
        wholes: Sequence[Link],
        listed: Sequence[Span],
        engine: Engine,
    ) -> None:
        """`wholes` are its terms and the like, and `listed` those with no place in the source."""
        self._source, self._engine, self.wholes = source, engine, wholes
        self._free = masked(source, [place for place, _ in wholes])
        ends = [((0, 0), (0, 0)), *sentences, ((len(source), 0), (len(output), 0))]
        layout = [((a[1], b[0]), (c[1], d[0])) for (a, c), (b, d) in pairwise(ends)]
        self._stretches = sorted([*sentences, *(s for s in layout if s[1][0] < s[1][1])])
        atoms = [*(place for _, place in wholes), *listed]
        spans = [*whole_word_spans(output, engine.target_lang), *atoms, (0, len(output))]
        inside = covered(len(output), atoms)
        self._cuts = sorted({at for span in spans for at in span if not inside[at]})
        self.tokens = [output[start:end] for start, end in pairwise(self._cuts)]
        self._visible = np.array([not token.isspace() for token in self.tokens], bool)

    def tokens_at(self, span: Span) -> slice:
        return slice(*(min(bisect_left(self._cuts, at), len(self.tokens)) for at in span))

    def _sides(self, span: Span) -> Iterator[tuple[slice, _Sides]]:
        """For each sentence, with its tokens."""
        for (start, end), place in self._stretches:
            first, last = (min(max(at, start), end) for at in span)
            outside = self._free[start:first] + " " + self._free[last:end]
            middle = ((first + last) / 2 - start) / max(end - start, 1)
            inside = self._free[first:last].strip()
            yield self.tokens_at(place), _Sides(inside, outside.strip(), middle)

    def phrases(self, span: Span) -> list[str]:
        """The text that has to be translated alone, to find the span."""
        return [_phrase(sides.inside) for _, sides in self._sides(span) if sides.have_words()]

    def _weighed(self, tokens: list[str], sides: _Sides, alone: str) -> Floats:
        language, (inside, outside, middle) = self._engine.target_lang, sides
        marks, other_marks = (punctuated_for(language, fold(text)) for text in (inside, outside))
        scores = np.array(
            [_PUNCTUATION * (1 if t in marks and t not in other_marks else -1) for t in tokens],
            np.float32,
        )
        numbers = [i for i, token in enumerate(tokens) if _LETTER.search(token)]
        if not (numbers and sides.have_words()):
            has_words = (
                bool(_LETTER.search(inside)) or not _LETTER.search(outside) and MASK in inside
            )
            scores[numbers] = 1 if has_words else -1
            return scores
        words = [tokens[i] for i in numbers]
        evidence = self._engine.word_evidence([_phrase(inside), _phrase(outside)], words)
        phrase = [alone[start:end] for start, end in whole_word_spans(alone, language)]
        in_phrase = _in_phrase(words, phrase, middle)
        share = len(inside) / (len(inside) + len(outside)) - _NEUTRAL_SHARE
        scores[numbers] = evidence[:, 0] - evidence[:, 1] + _IN_PHRASE * in_phrase + share
        return scores

    def scores(self, span: Span, alone: Mapping[str, str]) -> Floats:
        """For each token, how much speaks for its being inside. `alone` translates `phrases`."""
        scores = np.zeros(len(self.tokens), np.float32)
        for tokens, sides in self._sides(span):
            if sides.inside and sides.outside:
                translation = alone.get(_phrase(sides.inside), "")
                scores[tokens] = self._weighed(self.tokens[tokens], sides, translation)
            else:
                scores[tokens] = SURE if sides.inside else -SURE
        scores *= self._visible
        for (start, end), place in self.wholes:
            scores[self.tokens_at(place)] = SURE if start < span[1] and span[0] < end else -SURE
        return scores

    def point(self, at: int) -> int:
        """How many tokens come before the place that answers to a point of the source."""
        if not self._stretches:
            return 0
        number = max(bisect_left(self._stretches, at, key=lambda link: link[0][0]) - 1, 0)
        (start, end), place = self._stretches[number]
        first, last, _ = self.tokens_at(place).indices(len(self.tokens))
        before, after = self._source[start:at], self._source[at:end]
        if not before.strip():
            return first
        if not _LETTER.search(after):
            is_before_stop = after.strip() and not _LETTER.search(
                "".join(self.tokens[last - 1 : last])
            )
            return last - bool(is_before_stop and first < last)
        is_whole = self._free[at - 1] == MASK
        scores = self.scores((max(at - (1 if is_whole else _BEFORE_A_POINT), start), at), {})
        if first < last and scores[first:last].max() > 0:
            return first + int(scores[first:last].argmax()) + 1
        guess = place[0] + (place[1] - place[0]) * len(before) // (end - start)
        spaces = [i for i in range(first, last) if not self._visible[i]] or range(first, last + 1)
        nearest = bisect_right(spaces, guess, key=self._cuts.__getitem__)
        return spaces[max(nearest - 1, 0)]


def _phrase(free: str) -> str:
    return " ".join(free.replace(MASK, " ").split())
