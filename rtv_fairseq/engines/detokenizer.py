"""From a search's choices to text.

A choice is a piece id, or `vocabulary + 2 * t` for term t, plus 1 if it is joined to the text
before it. A term is one choice and is written as one of its own strings, so it cannot be
misspelt, split or shared with another term.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rtv_fairseq.engines.assembly import Placed, assembled
from rtv_fairseq.terms.barred import NUMERIC, Barred
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text.vocabulary import Vocabulary
from rtv_fairseq.text.words import Span, is_letter, is_spaced_letter

_SHORTEST_WORD = 3  # in letters
_RARER = 6.5  # a surprisal that only some forty English words are below

# Whether a sentence of a batch may not have these choices, with these forms of their terms.
Bar = Callable[[int, Sequence[int], Sequence[int]], bool]


class Found(NamedTuple):
    """A search's result. `score` is the mean log-probability of a choice, where asked for."""

    choices: Sequence[int]
    forms: Sequence[int]  # of the terms among the choices; the first form of any that it lacks
    score: float


class Detokenizer:
    def __init__(self, vocabulary: Vocabulary, spaced: bool) -> None:
        self.size = len(vocabulary)
        self._surfaces = vocabulary.surfaces
        self._spaced = spaced
        letter = is_letter if spaced else is_spaced_letter
        self.grows_word = np.array([letter(surface[:1]) for surface in self._surfaces])
        # Added to the logits after a term, so that `cell` does not grow into `cells`.
        self.after_term = np.where(self.grows_word, -np.inf, 0).astype(np.float32)
        numeric = [bool(NUMERIC.search(surface)) for surface in self._surfaces]
        self.no_digits = np.where(numeric, -np.inf, 0).astype(np.float32)
        self.vocabulary = vocabulary
        self.starts_word = [surface[:1] == " " or not spaced for surface in self._surfaces]
        # A shorter piece opens many different words, and a very common one is a function word.
        words = (
            s[:1] == " " and len(s) > _SHORTEST_WORD and s[1:].isalpha() for s in self._surfaces
        )
        self.opens_content = np.fromiter(words, bool) & (np.array(vocabulary.surprisals) > _RARER)

    def text(
        self, choices: Sequence[int], forms: Sequence[int], terms: Sequence[Term]
    ) -> tuple[str, list[Span | None]]:
        """The text of a search's result, and where each term is in it."""
        placed, free, chosen = [], "", iter(forms)
        for choice in choices:
            if choice < self.size:
                free += self._surfaces[choice]
            else:
                number, joined = divmod(choice - self.size, 2)
                placed.append(
                    Placed(free, number, terms[number].forms[next(chosen, 0)], bool(joined))
                )
                free = ""
        return assembled(placed, free, terms, self._spaced)

    def ends_barred(
        self, choices: Sequence[int], forms: Sequence[int], terms: Sequence[Term], barred: Barred
    ) -> bool:
        """Whether the last choice, a piece, completes a barred form."""
        if not (barred.forms or barred.forbidden) or not self._surfaces[choices[-1]].strip():
            return False
        text = self.text(choices, forms, terms)[0]
        added = len(self._surfaces[choices[-1]].strip())
        # The form may also end inside the piece, before its punctuation.
        ends = range(len(text) - added + 1, len(text) + 1)
        return any(barred.ends(text[:n]) for n in ends if not is_spaced_letter(text[n : n + 1]))
