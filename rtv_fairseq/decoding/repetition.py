"""Penalties that keep free text from looping, and from spelling out a term a second time.

Each row has a tape: the spellings of its terms, then its choices so far. Where the latest choices
match the tape, the piece that follows there is penalised.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from rtv_fairseq.arrays import Floats, Ints, padded
from rtv_fairseq.config import SearchSettings
from rtv_fairseq.decoding.spelling import Speller
from rtv_fairseq.terms.model_inputs import EncodedTerm, Sentence
from rtv_fairseq.text.vocabulary import PAD

_REPEAT_FROM = 2  # a phrase counts as repeated once this many pieces match
_REPEAT_INSIDE_WORD = 6  # breaking off sooner would garble names and numbers
_NEVER = 1 << 30


def _echoes(terms: Sequence[EncodedTerm], speller: Speller) -> Iterator[list[int]]:
    """Ways to write each term without placing it, up to the first piece of its last word.

    A penalty on that piece steers away from the term without garbling a word.
    """

    def last_word(pieces: list[int]) -> int:
        return max((i for i, piece in enumerate(pieces) if speller.starts_word[piece]), default=0)

    encode, surfaces = speller.vocabulary.encode, speller.vocabulary.surfaces
    numbers = {tuple(term.pieces): number for number, term in enumerate(terms)}
    for term in map(list, numbers):
        text = "".join([surfaces[piece] for piece in term]).strip()
        cases = sorted({text.lower(), text.title(), text.capitalize()} - {text})
        for pieces in filter(None, (term, encode("(" + text)[1:], *map(encode, cases))):
            yield pieces[: last_word(pieces) + 1]
        # Free text can also grow a shorter term into this one: "heat" and then "exchanger".
        for length in range(1, len(term)):
            if (shorter := numbers.get(tuple(term[:length]))) is not None:
                rest = term[length : max(last_word(term), length) + 1]
                yield from ([speller.size + 2 * shorter + joined, *rest] for joined in (0, 1))


class Repetition:
    def __init__(self, sentences: Sequence[Sentence], speller: Speller) -> None:
        tapes, needs = [], []
        for sentence in sentences:
            runs = list(_echoes(sentence.terms, speller))
            tapes.append([*(piece for run in runs for piece in (PAD, *run)), PAD])
            needs.append(
                [n for run in runs for n in (*[_NEVER] * (len(run) - 1), len(run) - 1, _NEVER)]
            )
        self.tape = padded(tapes, PAD)
        # How many of the latest choices equal the tape up to each entry, and how many have to.
        self.matched = np.zeros_like(self.tape)
        self.needs = padded(needs, _NEVER, self.tape.shape[1])

    def penalize(self, pieces: Floats, speller: Speller, settings: SearchSettings) -> None:
        start = self.needs.shape[1]
        rows, at = (self.matched[:, :start] >= self.needs).nonzero()
        if len(rows):
            pieces[rows, self.tape[rows, at + 1]] -= settings.echo_penalty
        rows, at = (self.matched[:, start:-1] >= _REPEAT_FROM).nonzero()
        if len(rows):
            following = self.tape[rows, start + at + 1]
            following[following >= speller.size] = PAD  # a term cannot come again anyway
            leeway = np.where(speller.grows_word[following], _REPEAT_INSIDE_WORD, _REPEAT_FROM)
            excess = np.maximum(self.matched[rows, start + at] - leeway + 1, 0)
            np.subtract.at(pieces, (rows, following), settings.repeat_penalty * excess)

    def advance(self, choices: Ints) -> None:
        longer = np.zeros((len(choices), self.tape.shape[1] + 1), np.int64)
        longer[:, 1:-1] = (self.matched[:, :-1] + 1) * (self.tape[:, 1:] == choices[:, None])
        self.tape, self.matched = np.concatenate([self.tape, choices[:, None]], 1), longer
