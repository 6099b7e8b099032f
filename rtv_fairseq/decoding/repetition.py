"""Penalties that keep free text from looping, and from spelling out a term a second time.

Each row has a tape: the spellings of its terms, then its choices so far. Where the latest choices
match the tape, the piece that follows there is penalised.
"""

from collections.abc import Sequence

import numpy as np

from rtv_fairseq.arrays import Floats, Ints, padded
from rtv_fairseq.config import SearchSettings
from rtv_fairseq.decoding.spelling import Speller
from rtv_fairseq.text.vocabulary import PAD

_REPEAT_FROM = 2  # a phrase counts as repeated once this many pieces match
_REPEAT_INSIDE_WORD = 6  # breaking off sooner would garble names and numbers
_NEVER = 1 << 30


class Repetition:
    def __init__(self, echoes: Sequence[Sequence[list[int]]]) -> None:
        """For each sentence, runs of pieces whose last would complete one of its terms."""
        tapes, needs = [], []
        for runs in echoes:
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
