"""Which words a source accounts for, and how many of each, by the lexical table.

A small model's commonest faults are to write a word twice, and to leave one out.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from rtv_fairseq.arrays import Floats, Ints, padded
from rtv_fairseq.decoding.spelling import Speller
from rtv_fairseq.terms.model_inputs import EncoderInputs, Sentence
from rtv_fairseq.text.vocabulary import PAD

# Fitted on dev.
_USES_A_LINK = 2  # the table splits a word's links among its synonyms
_LEAST_EXPECTED = 0.1

Counts = dict[int, float]  # by piece


def expected_words(inputs: EncoderInputs[Any], speller: Speller) -> list[Counts]:
    """For each sentence, the expected count of each piece that opens a content word."""
    in_source = (inputs.owners == 0)[..., None]
    found = (speller.opens_content[inputs.translations] & in_source).nonzero()
    expected: list[Counts] = [defaultdict(float) for _ in inputs.tokens]
    columns = found[0], inputs.translations[found], inputs.shares[found]
    for row, piece, share in zip(*(column.tolist() for column in columns), strict=True):
        expected[row][piece] += share
    return expected


def allowed_uses(sentence: Sentence, expected: Counts, speller: Speller) -> dict[int, int]:
    """How often free text may have a piece, once the terms have had it. Any other may come once."""
    allowed = {piece: max(1, round(_USES_A_LINK * count)) for piece, count in expected.items()}
    for term in sentence.terms:
        for piece in term.pieces:
            if speller.opens_content[piece]:
                allowed[piece] = allowed.get(piece, 1) - 1
    return allowed


class Coverage:
    """A bonus for each expected word that is in no term, until it is written."""

    def __init__(
        self, sentences: Sequence[Sentence], expected: Sequence[Counts], bonus: float
    ) -> None:
        owed = []
        for sentence, counts in zip(sentences, expected, strict=True):
            listed = {piece for term in sentence.terms for piece in term.pieces}
            owed.append(
                {p: n for p, n in counts.items() if n > _LEAST_EXPECTED and p not in listed}
            )
        self._pieces = padded([list(words) for words in owed], PAD)
        self._bonus = np.zeros(self._pieces.shape, np.float32)
        self._bonus[self._pieces != PAD] = [
            bonus * min(count, 1) ** 0.5 for words in owed for count in words.values()
        ]

    def reward(self, pieces: Floats) -> None:
        """Raise the logits (rows, vocabulary)."""
        pieces[np.arange(len(pieces))[:, None], self._pieces] += self._bonus

    def advance(self, choices: Ints) -> None:
        self._bonus[self._pieces == choices[:, None]] = 0
