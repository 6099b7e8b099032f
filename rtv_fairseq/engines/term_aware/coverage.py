"""Which words a source accounts for, and how many of each, by the lexical table.

A small model's commonest faults are to write a word twice, and to leave one out.
"""

from collections import defaultdict
from typing import Any

from rtv_fairseq.engines.detokenizer import Detokenizer
from rtv_fairseq.terms.model_inputs import EncoderInputs, Sentence

# `benchmarks/constants.py` tries other values of these on dev.
_USES_A_LINK = 2  # the table splits a word's links among its synonyms
_LEAST_EXPECTED = 0.1

Counts = dict[int, float]  # by piece


def expected_words(inputs: EncoderInputs[Any], detokenizer: Detokenizer) -> list[Counts]:
    """For each sentence, the expected count of each piece that opens a content word."""
    in_source = (inputs.owners == 0)[..., None]
    found = (detokenizer.opens_content[inputs.translations] & in_source).nonzero()
    expected: list[Counts] = [defaultdict(float) for _ in inputs.tokens]
    columns = found[0], inputs.translations[found], inputs.shares[found]
    for row, piece, share in zip(*(column.tolist() for column in columns), strict=True):
        expected[row][piece] += share
    return expected


def allowed_uses(expected: Counts, piece: int) -> int:
    """How often a translation may have a piece, in its terms and its free text together."""
    return max(1, round(_USES_A_LINK * expected.get(piece, 0)))


def owed_words(sentence: Sentence, expected: Counts, bonus: float) -> Counts:
    """The bonus for each expected word that is in no term."""
    listed = {piece for term in sentence.terms for piece in term.pieces}
    return {
        piece: bonus * min(count, 1) ** 0.5
        for piece, count in expected.items()
        if count > _LEAST_EXPECTED and piece not in listed
    }
