"""The pairs of translation memories that are fit to train on, and those that are set aside."""

import logging
import random
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from rtv_fairseq.corpus.cleaning import LONGEST_SIDE
from rtv_fairseq.documents.bilingual import read_pairs
from rtv_fairseq.errors import RtvError, counted
from rtv_fairseq.text.files import PathLike
from rtv_fairseq.text.languages import can_tell, language_of
from rtv_fairseq.text.words import base_language, fold, single_spaced

logger = logging.getLogger(__name__)

LEAST_PAIRS = 200
_SET_ASIDE, _MOST_SET_ASIDE = 0.08, 500  # for tuning, and as many for the verdict
_SAMPLE_PAIRS, _LEAST_SAMPLE = 200, 100  # the second in characters
_LENGTH_FACTOR, _LENGTH_SLACK = 3, 10

Sides = tuple[str, str]


class Splits(NamedTuple):
    train: list[Sides]
    valid: list[Sides]
    test: list[Sides]


def _in_our_direction(pairs: list[Sides], languages: Sides, path: PathLike) -> list[Sides]:
    """By the text itself, since a file may not name its languages, or may name them wrongly."""
    sample = pairs[:: len(pairs) // _SAMPLE_PAIRS + 1]
    texts = [" ".join(pair[side] for pair in sample) for side in (0, 1)]
    if min(map(len, texts)) < _LEAST_SAMPLE or not all(map(can_tell, languages)):
        return pairs
    found, wanted = list(map(language_of, texts)), list(map(base_language, languages))
    if found == wanted[::-1]:
        return [(target, source) for source, target in pairs]
    if found != wanted:
        has, wants = " and ".join(found), " to ".join(wanted)
        raise RtvError(f"{path} reads as {has}, but the model translates {wants}.")
    return pairs


def _usable(path: PathLike, languages: Sides) -> tuple[list[Sides], int]:
    """Its pairs with words on both sides that differ, and how many it has in all."""
    read = read_pairs(path, *languages)
    pairs = [(single_spaced(pair.source), single_spaced(pair.target)) for pair in read]
    kept = [
        pair
        for pair in pairs
        if all(any(map(str.isalpha, side)) and len(side) <= LONGEST_SIDE for side in pair)
        if fold(pair[0]) != fold(pair[1])
    ]
    return _in_our_direction(kept, languages, path), len(read)


def _of_like_length(pairs: list[Sides]) -> list[Sides]:
    usual = median(len(target) / len(source) for source, target in pairs) if pairs else 1

    def is_like(expected: float, length: int) -> bool:
        return max(expected, length) <= _LENGTH_FACTOR * min(expected, length) + _LENGTH_SLACK

    return [
        (source, target) for source, target in pairs if is_like(usual * len(source), len(target))
    ]


def read_memories(paths: Sequence[PathLike], languages: Sides) -> Splits:
    """A source's latest translation wins, so that none is both trained on and set aside."""
    usable, counts = zip(*(_usable(path, languages) for path in paths), strict=True)
    pairs = _of_like_length(list({fold(p[0]): p for pairs in usable for p in pairs}.values()))
    if len(pairs) < LEAST_PAIRS:
        raise RtvError(
            f"{', '.join(map(str, paths))}: {counted(len(pairs), 'pair')} of {sum(counts):,} can "
            f"be trained on, and it takes {LEAST_PAIRS}. For a list of terms, use --glossary."
        )
    logger.info(
        "Took %s of %s. The rest are empty, untranslated, repeated, too long or misaligned.",
        counted(len(pairs), "pair"),
        f"{sum(counts):,}",
    )
    random.Random(1).shuffle(pairs)
    aside = min(max(int(_SET_ASIDE * len(pairs)), LEAST_PAIRS // 8), _MOST_SET_ASIDE)
    return Splits(pairs[2 * aside :], pairs[:aside], pairs[aside : 2 * aside])
