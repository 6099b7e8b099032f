"""RIBES (Isozaki et al. 2010), from its definition."""

import bisect
import math
from collections import defaultdict
from collections.abc import Sequence

_PRECISION_POWER = 0.25
_BREVITY_POWER = 0.10


def _places(words: Sequence[str]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for i, word in enumerate(words):
        places[word].append(i)
    return places


def _continuing(words: Sequence[str], places: list[int], offset: int, word: str) -> list[int]:
    return [i for i in places if 0 <= i + offset < len(words) and words[i + offset] == word]


def _align(output: Sequence[str], reference: Sequence[str]) -> list[int]:
    """For each output word that has one, its place in the reference.

    A word is aligned by the shortest n-gram that ends with it, or else starts with it, and that
    occurs once on each side.
    """
    in_output, in_reference = _places(output), _places(reference)
    aligned = []
    for i, word in enumerate(output):
        contexts = dict.fromkeys((-1, 1), (in_output[word], in_reference[word]))
        distance = 0
        while contexts:
            for direction, (ours, theirs) in list(contexts.items()):
                offset = direction * distance
                if not theirs or not 0 <= i + offset < len(output):
                    del contexts[direction]
                    continue
                ours = _continuing(output, ours, offset, output[i + offset])
                theirs = _continuing(reference, theirs, offset, output[i + offset])
                contexts[direction] = ours, theirs
                if len(ours) == len(theirs) == 1:
                    aligned.append(theirs[0])
                    contexts.clear()
                    break
            distance += 1
    return aligned


def rising_pairs(values: Sequence[int]) -> int:
    seen: list[int] = []
    count = 0
    for value in values:
        smaller = bisect.bisect_left(seen, value)
        count += smaller
        seen.insert(smaller, value)
    return count


def sentence_ribes(output: Sequence[str], reference: Sequence[str]) -> float:
    aligned = _align(output, reference)
    if len(aligned) == 1 and len(reference) == 1:
        order = 1.0
    elif len(aligned) < 2:
        return 0.0
    else:
        order = rising_pairs(aligned) / math.comb(len(aligned), 2)
    brevity = min(1.0, math.exp(1 - len(reference) / len(output)))
    return float(order * (len(aligned) / len(output)) ** _PRECISION_POWER * brevity**_BREVITY_POWER)
