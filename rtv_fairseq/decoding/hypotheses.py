"""Unfinished translations of the term-aware model, and the rules for what each may do next.

Every search over these keeps the guarantee: a hypothesis cannot end while a term is pending,
cannot place a term twice, and can always place one, even when its free text is used up.

For one sentence, a NumPy call costs more than its work. So a few plain numbers and lists say
when a rule has nothing to do.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rtv_fairseq.arrays import Bools, Floats, Ints, padded
from rtv_fairseq.decoding.spelling import Speller
from rtv_fairseq.terms.model_inputs import DecoderInputs, Sentence, predecessors, progress, term_mix
from rtv_fairseq.text.vocabulary import BOS, EOS, FIRST_PIECE, PAD

_FREE_PER_SOURCE = 2.5
_FREE_EXTRA = 15
_ORDER_MEMORY, _ORDER_WEIGHT = 0.9, 2.0  # fitted on dev
_BARRED, _ALLOWED = np.float32(-np.inf), np.float32(0)


class Hypotheses:
    """Every array has one row a hypothesis. Those about terms are (rows, terms)."""

    def __init__(self, sentences: Sequence[Sentence], in_order: bool) -> None:
        lengths = np.array([len(sentence.source) for sentence in sentences])
        self.in_order = in_order
        self.steps = 0
        self.sentence = np.arange(len(sentences))
        self.source_lengths = lengths
        self.tokens = np.full(len(sentences), BOS)
        self.positions = np.zeros_like(lengths)

        self.sizes = padded([[len(term.pieces) for term in s.terms] for s in sentences], 0)
        self.last_pieces = padded([[term.pieces[-1] for term in s.terms] for s in sentences], PAD)
        self.earlier = padded([predecessors(s.terms, in_order) for s in sentences], -1)
        self.pending = self.sizes > 0
        self.ranking = np.zeros(self.sizes.shape, np.float32)
        # The position at which free text is used up; each term placed moves it on.
        self.limit = (lengths * _FREE_PER_SOURCE + _FREE_EXTRA * (lengths > 0)).astype(np.int64)
        self._least_free_steps = int(self.limit.min())
        self.choices = np.full((len(sentences), self.limit.max() + self.sizes.shape[1]), PAD)
        self.symbol_bias = np.full((len(sentences), FIRST_PIECE), _BARRED)
        self._place(np.zeros_like(self.pending))

    def _place(self, just_placed: Bools) -> None:
        """Update all that depends on which terms are placed."""
        self.pending = self.pending ^ just_placed
        self.term_mix = term_mix(just_placed, self.pending)
        rows = np.arange(len(self.earlier))[:, None]
        waiting = self.pending[rows, self.earlier] & (self.earlier >= 0)
        self.term_bias = np.where(self.pending & ~waiting, _ALLOWED, _BARRED).repeat(2, 1)
        self.symbol_bias[:, EOS] = np.where(self.pending.any(1), _BARRED, _ALLOWED)
        self.any_pending = bool(np.count_nonzero(self.pending))
        self._any_after_term = bool(np.count_nonzero(just_placed))

    def network_inputs(self, beam: int) -> list[Any]:
        levels = progress(self.positions, self.source_lengths)
        return DecoderInputs(
            self.tokens.reshape(-1, beam),
            self.positions.reshape(-1, beam),
            levels.reshape(-1, beam),
            self.term_mix.reshape(-1, beam, self.term_mix.shape[1]),
        ).as_list()

    def available(self, terms: Floats) -> Floats:
        """This step's logits (rows, 2 * terms), barred as they were in training."""
        if self.in_order:
            terms = self._as_the_likeliest(terms)
        elif self.any_pending:
            self.ranking *= _ORDER_MEMORY
            self.ranking += np.logaddexp(terms[:, ::2], terms[:, 1::2])
        return terms + self.term_bias

    def out_of_turn(self) -> Floats | float:
        """A penalty for each term, by how far recent steps ranked it behind the next one.

        The model names the next term at every step, and their mean errs less than any one.
        """
        if self.in_order:
            return 0.0
        first = (self.ranking + self.term_bias[:, ::2]).max(1, keepdims=True)
        behind = np.maximum(first - self.ranking, 0)
        return (_ORDER_WEIGHT * (1 - _ORDER_MEMORY) * behind).repeat(2, 1)

    def _as_the_likeliest(self, terms: Floats) -> Floats:
        """Give every term the logits of the likeliest pending one.

        In a fixed order, the next term then goes where the model wants any. Otherwise it would
        write on and on, waiting for the one it prefers.
        """
        pending = np.where(self.pending[..., None], terms.reshape(len(terms), -1, 2), _BARRED)
        return np.tile(pending.max(1), self.pending.shape[1])

    def restrict(self, pieces: Floats, speller: Speller) -> None:
        """Bar what must not come next, in the logits (rows, vocabulary)."""
        pieces[:, :FIRST_PIECE] += self.symbol_bias
        if not self.steps:
            pieces[self.source_lengths > 0, EOS] = _BARRED  # no source gets an empty line
        if self._any_after_term:
            for row in (self.choices[:, self.steps - 1] >= speller.size).nonzero()[0].tolist():
                pieces[row] += speller.after_term
        if self.steps >= self._least_free_steps:
            pieces[self.positions >= self.limit, EOS + 1 :] = _BARRED

    def advance(self, choices: Ints, vocabulary: int) -> None:
        if self.steps == self.choices.shape[1]:  # only a text that is being scored gets so long
            self.choices = np.pad(self.choices, ((0, 0), (0, self.steps)), constant_values=PAD)
        self.choices[:, self.steps] = choices
        self.steps += 1
        is_term = choices >= vocabulary
        if np.count_nonzero(is_term):
            placed = (choices[:, None] - vocabulary) >> 1 == np.arange(self.pending.shape[1])
            size = (self.sizes * placed).sum(1)
            self.tokens = np.where(is_term, (self.last_pieces * placed).sum(1), choices)
            self.positions, self.limit = self.positions + size + ~is_term, self.limit + size
            self._place(placed)
            return
        self.tokens, self.positions = choices, self.positions + 1
        if self._any_after_term:
            self.term_mix = term_mix(np.zeros_like(self.pending), self.pending)
            self._any_after_term = False
