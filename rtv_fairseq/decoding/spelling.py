"""From a search's choices to text.

A choice is a piece id, or `vocabulary + 2 * t` for term t, plus 1 if it is joined to the text
before it. A term is one choice and is written as the user's own string, so it cannot be
misspelt, split or shared with another term.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from rtv_fairseq.arrays import Floats
from rtv_fairseq.text.vocabulary import Vocabulary
from rtv_fairseq.text.words import is_letter, is_spaced_letter, single_spaced

_SHORTEST_WORD = 3  # in letters
_RARER = 6.5  # a surprisal that only some forty English words are below
_ROWS_AT_ONCE = 16  # of logits; so many stay in the processor's cache


class Found(NamedTuple):
    """A search's result. `score` is the mean log-probability of a choice, where asked for."""

    choices: list[int]
    score: float


def log_normalizer(*logits: Floats) -> Floats:
    """`logsumexp` over each row of all the parts together."""
    peak = np.max([part.max(1) for part in logits], 0)
    total = np.zeros_like(peak)
    for part, start in product(logits, range(0, len(peak), _ROWS_AT_ONCE)):
        rows = slice(start, start + _ROWS_AT_ONCE)
        shifted = part[rows] - peak[rows, None]
        total[rows] += np.exp(shifted, out=shifted).sum(1)
    return np.asarray(peak + np.log(total))


class Speller:
    def __init__(self, vocabulary: Vocabulary, spaced: bool) -> None:
        self.size = len(vocabulary)
        self._surfaces = vocabulary.surfaces
        self._spaced = spaced
        letter = is_letter if spaced else is_spaced_letter
        self.grows_word = np.array([letter(surface[:1]) for surface in self._surfaces])
        # Added to the logits after a term, so that `cell` does not grow into `cells`.
        self.after_term = np.where(self.grows_word, -np.inf, 0).astype(np.float32)
        self.vocabulary = vocabulary
        self.starts_word = [surface[:1] == " " or not spaced for surface in self._surfaces]
        # A shorter piece opens many different words, and a very common one is a function word.
        words = (
            s[:1] == " " and len(s) > _SHORTEST_WORD and s[1:].isalpha() for s in self._surfaces
        )
        self.opens_content = np.fromiter(words, bool) & (np.array(vocabulary.surprisals) > _RARER)

    def _gap(self, left: str, right: str, terms: tuple[bool, bool], wanted: bool) -> str:
        """What goes between two stretches of text, of which one or both are terms."""
        if not self._spaced:
            return " " if is_spaced_letter(left) and is_spaced_letter(right) else ""
        touching = (terms[1] and is_letter(left)) or (terms[0] and is_letter(right))
        return " " if wanted or touching else ""

    def text(self, choices: Sequence[int], terms: Sequence[str]) -> str:
        written, free, after_term = "", "", False
        for choice in (*choices, None):
            if choice is not None and choice < self.size:
                free += self._surfaces[choice]
                continue
            if words := single_spaced(free):
                if written:
                    written += self._gap(written[-1], words[0], (True, False), free[0] == " ")
                written, after_term = written + words, False
            if choice is not None:
                number, joined = divmod(choice - self.size, 2)
                if written:
                    wanted = not joined or free[-1:] == " "
                    written += self._gap(written[-1], terms[number][0], (after_term, True), wanted)
                written, free, after_term = written + terms[number], "", True
        return written
