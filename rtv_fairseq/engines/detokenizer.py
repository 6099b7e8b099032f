"""From a search's choices to text.

A choice is a piece id, or `vocabulary + 2 * t` for term t, plus 1 if it is joined to the text
before it. A term is one choice and is written as one of its own strings, so it cannot be
misspelt, split or shared with another term.
"""

import re
from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from rtv_fairseq.arrays import Floats
from rtv_fairseq.terms.barred import Barred
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text.vocabulary import Vocabulary
from rtv_fairseq.text.words import Span, is_letter, is_spaced_letter, single_spaced

_SHORTEST_WORD = 3  # in letters
_RARER = 6.5  # a surprisal that only some forty English words are below
_NUMERIC = re.compile(r"[\d%％¹²³⁰-⁹¼-¾⅐-⅞①-⑳]")
_ROWS_AT_ONCE = 16  # of logits; so many stay in the processor's cache

# Whether a sentence of a batch may not have these choices, with these forms of their terms.
Bar = Callable[[int, Sequence[int], Sequence[int]], bool]


class Found(NamedTuple):
    """A search's result. `score` is the mean log-probability of a choice, where asked for."""

    choices: Sequence[int]
    forms: Sequence[int]  # of the terms among the choices; the first form of any that it lacks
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


class Detokenizer:
    def __init__(self, vocabulary: Vocabulary, spaced: bool) -> None:
        self.size = len(vocabulary)
        self._surfaces = vocabulary.surfaces
        self._spaced = spaced
        letter = is_letter if spaced else is_spaced_letter
        self.grows_word = np.array([letter(surface[:1]) for surface in self._surfaces])
        # Added to the logits after a term, so that `cell` does not grow into `cells`.
        self.after_term = np.where(self.grows_word, -np.inf, 0).astype(np.float32)
        # A percent sign would change the unit of the number before it.
        numeric = [bool(_NUMERIC.search(surface)) for surface in self._surfaces]
        self.no_digits = np.where(numeric, -np.inf, 0).astype(np.float32)
        self.vocabulary = vocabulary
        self.starts_word = [surface[:1] == " " or not spaced for surface in self._surfaces]
        # A shorter piece opens many different words, and a very common one is a function word.
        words = (
            s[:1] == " " and len(s) > _SHORTEST_WORD and s[1:].isalpha() for s in self._surfaces
        )
        self.opens_content = np.fromiter(words, bool) & (np.array(vocabulary.surprisals) > _RARER)

    def _gap(self, left: str, right: str, closed: tuple[bool, bool], wanted: bool) -> str:
        """What goes between two stretches of text. No letter may touch one that is `closed`."""
        if not self._spaced:
            return " " if is_spaced_letter(left) and is_spaced_letter(right) else ""
        touching = (closed[1] and is_letter(left)) or (closed[0] and is_letter(right))
        return " " if wanted or touching else ""

    def text(
        self, choices: Sequence[int], forms: Sequence[int], terms: Sequence[Term]
    ) -> tuple[str, list[Span | None]]:
        """The text of a search's result, and where each term is in it."""
        written, free, last, chosen = "", "", None, iter(forms)
        places: list[Span | None] = [None] * len(terms)
        for choice in (*choices, None):
            if choice is not None and choice < self.size:
                free += self._surfaces[choice]
                continue
            if words := single_spaced(free):
                if last:
                    closed = not last.takes_endings
                    written += self._gap(written[-1], words[0], (closed, False), free[0] == " ")
                written, last = written + words, None
            if choice is not None:
                number, joined = divmod(choice - self.size, 2)
                form = terms[number].forms[next(chosen, 0)]
                if written:
                    wanted = not joined or free[-1:] == " "
                    written += self._gap(written[-1], form[0], (last is not None, True), wanted)
                places[number] = len(written), len(written) + len(form)
                written, free, last = written + form, "", terms[number]
        return written, places

    def ends_barred(
        self, choices: Sequence[int], forms: Sequence[int], terms: Sequence[Term], barred: Barred
    ) -> bool:
        """Whether the last choice, a piece, completes a barred form."""
        if not barred.forms or not self._surfaces[choices[-1]].strip():
            return False
        text = self.text(choices, forms, terms)[0]
        added = len(self._surfaces[choices[-1]].strip())
        # The form may also end inside the piece, before its punctuation.
        ends = range(len(text) - added + 1, len(text) + 1)
        return any(barred.ends(text[:n]) for n in ends if not is_spaced_letter(text[n : n + 1]))
