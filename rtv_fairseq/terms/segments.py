"""RecoverSAT's segments: cutting a target into them, and giving them their terms."""

import itertools
import random
from collections.abc import Sequence
from typing import NamedTuple

_REPEAT_RATE = 0.5


class Segment(NamedTuple):
    """A `repeat` copies the start of the segment before it, and ends with DEL."""

    pieces: list[int]
    repeat: bool = False


def _cut(
    target: list[int], word_starts: Sequence[int], count: int, rng: random.Random | None
) -> list[Segment]:
    """`count` segments of whole words: at random, or evenly without `rng`. Empty ones go last."""
    words = len(word_starts)
    if words <= count:
        cuts = list(word_starts[1:])
    elif rng:
        cuts = sorted(rng.sample(word_starts[1:], count - 1))
    else:
        cuts = [word_starts[-(-i * words // count)] for i in range(1, count)]
    segments = [Segment(target[a:b]) for a, b in itertools.pairwise([0, *cuts, len(target)])]
    return segments + [Segment([])] * (count - len(segments))


def training_segments(
    target: list[int], opens_word: Sequence[bool], count: int, random_share: float, seed: int
) -> list[Segment]:
    """One draw of `count` segments. `opens_word` says, by piece id, where a cut may fall."""
    rng = random.Random(seed)
    word_starts = [i for i, piece in enumerate(target) if i == 0 or opens_word[piece]]
    with_repeat = count > 1 and bool(target) and rng.random() < _REPEAT_RATE
    at_random = rng.random() < random_share
    segments = _cut(target, word_starts, count - with_repeat, rng if at_random else None)
    if with_repeat:
        copied = rng.choice([i for i, segment in enumerate(segments) if segment.pieces])
        pieces = segments[copied].pieces
        segments.insert(copied + 1, Segment(pieces[: rng.randint(1, len(pieces))], repeat=True))
    return segments


def assign_terms(terms: int, segments: int, allow_drop: bool) -> list[list[int]]:
    """The terms of each segment. Term i of N opens segment `floor(K / N) * i`.

    Of more terms than segments the paper drops the tail; otherwise they are spread in order.
    """
    if allow_drop:
        terms = min(terms, segments)
    assigned: list[list[int]] = [[] for _ in range(segments)]
    for i in range(terms):
        assigned[segments // terms * i if terms <= segments else i * segments // terms].append(i)
    return assigned
