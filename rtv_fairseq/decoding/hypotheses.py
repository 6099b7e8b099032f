"""Unfinished translations of the term-aware model, and the rules for what each may do next.

Every search over these keeps the guarantee: a hypothesis cannot end while a term is pending,
cannot place a term twice, and can always place one, even when its free text is used up.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rtv_fairseq.arrays import Bools, Floats, Ints, padded
from rtv_fairseq.decoding.spelling import Speller
from rtv_fairseq.terms.model_inputs import DecoderInputs, Sentence, predecessors, progress, term_mix
from rtv_fairseq.text.vocabulary import BOS, EOS, PAD

_FREE_PER_SOURCE = 2.5
_FREE_EXTRA = 15
_ORDER_MEMORY, _ORDER_WEIGHT = 0.9, 2.0  # fitted on dev
_BARRED, _ALLOWED = np.float32(-np.inf), np.float32(0)


class Hypotheses:
    """Every array has one row a hypothesis. Those about terms are (rows, terms)."""

    def __init__(self, sentences: Sequence[Sentence], in_order: bool) -> None:
        lengths = np.array([len(sentence.source) for sentence in sentences])
        self.sentence = np.arange(len(sentences))
        self.source_lengths = lengths
        self.tokens = np.full(len(sentences), BOS)
        self.positions = np.zeros_like(lengths)
        self.choices = np.zeros((len(sentences), 0), np.int64)

        self.sizes = padded([[len(term.pieces) for term in s.terms] for s in sentences], 0)
        self.last_pieces = padded([[term.pieces[-1] for term in s.terms] for s in sentences], PAD)
        self.earlier = padded([predecessors(s.terms, in_order) for s in sentences], -1)
        self.pending = self.sizes > 0
        self.ranking = np.zeros(self.sizes.shape, np.float32)
        # The position at which free text is used up; each term placed moves it on.
        self.limit = (lengths * _FREE_PER_SOURCE + _FREE_EXTRA * (lengths > 0)).astype(np.int64)
        self._place(np.zeros_like(self.pending))

    def _place(self, just_placed: Bools) -> None:
        """Update all that depends on which terms are placed."""
        self.pending = self.pending ^ just_placed
        self.after_term: Bools = np.asarray(just_placed.any(1))
        self.term_mix = term_mix(just_placed, self.pending)
        rows = np.arange(len(self.earlier))[:, None]
        waiting = self.pending[rows, self.earlier] & (self.earlier >= 0)
        self.term_bias = np.where(self.pending & ~waiting, _ALLOWED, _BARRED).repeat(2, 1)
        self.eos_bias = np.where(self.pending.any(1), _BARRED, _ALLOWED)

    def network_inputs(self, beam: int) -> list[Any]:
        levels = progress(self.positions, self.source_lengths)
        by_sentence = (x.reshape(-1, beam) for x in (self.tokens, self.positions, levels))
        mix = self.term_mix.reshape(-1, beam, self.term_mix.shape[1])
        return DecoderInputs(*by_sentence, mix).as_list()  # type: ignore[call-arg]

    def out_of_turn(self, terms: Floats) -> Floats:
        """A penalty for each term, by how far recent steps ranked it behind the next one.

        The model names the next term at every step, and their mean errs less than any one.
        """
        latest = np.logaddexp(terms[:, ::2], terms[:, 1::2])
        self.ranking = _ORDER_MEMORY * self.ranking + (1 - _ORDER_MEMORY) * latest
        first = (self.ranking + self.term_bias[:, ::2]).max(1, keepdims=True)
        return (_ORDER_WEIGHT * np.maximum(first - self.ranking, 0)).repeat(2, 1)

    def as_the_likeliest(self, terms: Floats) -> Floats:
        """Give every term the logits of the likeliest pending one.

        In a fixed order, the next term then goes where the model wants any. Otherwise it would
        write on and on, waiting for the one it prefers.
        """
        pending = np.where(self.pending[..., None], terms.reshape(len(terms), -1, 2), _BARRED)
        return np.tile(pending.max(1), self.pending.shape[1])

    def restrict(self, pieces: Floats, speller: Speller) -> None:
        """Bar what must not come next, in the logits (rows, vocabulary)."""
        speller.bar_inner_symbols(pieces)
        pieces[:, EOS] += self.eos_bias
        if not self.choices.shape[1]:
            pieces[self.source_lengths > 0, EOS] = _BARRED  # no source gets an empty line
        if len(rows := self.after_term.nonzero()[0]):
            pieces[rows] += speller.after_term
        if len(rows := (self.positions >= self.limit).nonzero()[0]):
            pieces[rows, EOS + 1 :] = _BARRED

    def advance(self, choices: Ints, vocabulary: int) -> None:
        self.choices = np.concatenate([self.choices, choices[:, None]], 1)
        is_term = choices >= vocabulary
        if not np.count_nonzero(is_term | self.after_term):  # most steps of a single sentence
            self.tokens, self.positions = choices, self.positions + 1
            return
        placed = (choices[:, None] - vocabulary) >> 1 == np.arange(self.pending.shape[1])
        size = (self.sizes * placed).sum(1)
        self.tokens = np.where(is_term, (self.last_pieces * placed).sum(1), choices)
        self.positions, self.limit = self.positions + size + ~is_term, self.limit + size
        self._place(placed)
