"""Unfinished translations of the term-aware model, and the rules for what each may do next.

Every search over these keeps the guarantee: a hypothesis cannot end while a term is pending,
cannot place a term twice, and can always place one, even when its free text is used up.

For one sentence, a NumPy call costs more than its work. So the rules are arrays to add to the
logits, and a step changes only the few cells that its choice affects.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rtv_fairseq.arrays import Floats, Ints
from rtv_fairseq.engines.detokenizer import Detokenizer
from rtv_fairseq.engines.term_aware.shortlist import Shortlists
from rtv_fairseq.terms.model_inputs import Sentence, pending_weight, predecessors, progress
from rtv_fairseq.text.vocabulary import BOS, EOS, FIRST_PIECE

_FREE_PER_SOURCE = 2.5
_FREE_EXTRA = 15
_ORDER_MEMORY, _ORDER_WEIGHT = 0.9, 2.0  # see benchmarks/constants.py
_BARRED = np.float32(-np.inf)


class Hypothesis(NamedTuple):
    sentence: int
    choices: tuple[int, ...]
    token: int  # the piece written last, be it free text or the end of a term
    position: int  # how many pieces are written
    free: int  # how many more pieces of free text there may be
    pending: int  # how many terms are not yet placed
    forms: tuple[int, ...] = ()  # of the terms that are placed, in their order


def _may_now_end(pending: int, has_placed: bool, is_first_step: bool) -> bool:
    """The guarantee: EOS is barred until the last term is placed, or with none for one step."""
    return not pending and (has_placed or is_first_step)


class Hypotheses:
    """`rows`, and arrays with one row for each of them."""

    def __init__(
        self,
        sentences: Sequence[Sentence],
        lists: Shortlists,
        detokenizer: Detokenizer,
        in_order: bool,
        bonuses: Sequence[Mapping[int, float]] = (),
        ending: float = 0.0,
    ) -> None:
        """`bonuses` raise each sentence's pieces until they are written. `ending` raises EOS."""
        self._sentences, self.lists, self._detokenizer = sentences, lists, detokenizer
        self._in_order = in_order
        self._lengths = [len(sentence.source) for sentence in sentences]
        self._bonuses, self._ending = bonuses or [{}] * len(sentences), ending
        self.steps = 0
        self.rows = [
            Hypothesis(i, (), BOS, 0, n and int(n * _FREE_PER_SOURCE + _FREE_EXTRA), len(s.terms))
            for i, (n, s) in enumerate(zip(self._lengths, sentences, strict=True))
        ]
        self.most_pending = max(row.pending for row in self.rows)
        self.has_forms = any(term.forms for sentence in sentences for term in sentence.terms)

        self._terms = terms = max(self.most_pending, 1)
        self._ranking = np.zeros((len(sentences), terms), np.float32)
        self._term_mix = np.zeros((len(sentences), 2 * terms), np.float32)
        self._term_bias = np.full((len(sentences), 2 * terms), _BARRED)
        self._piece_bias = self._first_piece_bias()
        self._after_term = detokenizer.after_term.take(lists.pieces if self.most_pending else [])
        self._rows_after_term: list[int] = []
        self._successors = []  # by term: the one that waits for it
        for i, listed in enumerate(sentence.terms for sentence in sentences):
            earlier = predecessors(listed, in_order)
            self._successors.append({before: term for term, before in enumerate(earlier)})
            self._term_bias[i, : 2 * len(listed)] = [
                0 if before < 0 else -np.inf for before in earlier for _ in range(2)
            ]
            self._term_mix[i, terms : terms + len(listed)] = pending_weight(len(listed))

    def _first_piece_bias(self) -> Floats:
        bias, columns = np.zeros(self.lists.pieces.shape, np.float32), self.lists.columns
        for i, by_piece in enumerate(self._bonuses):
            for piece, bonus in by_piece.items():
                bias[i, columns.item(i, piece)] = bonus
        bias[:, :FIRST_PIECE] = _BARRED
        for i, row in enumerate(self.rows):
            if not self._sentences[i].digits:
                bias[i] += self._detokenizer.no_digits.take(self.lists.pieces[i])
            if not row.free:  # an empty source, which alone may get an empty line
                bias[i] = _BARRED
                bias[i, EOS] = _BARRED if row.pending else self._ending
        return bias

    def keep(self, rows: Ints) -> None:
        self.rows = [self.rows[row] for row in rows.tolist()]
        self._ranking, self._term_mix, self._term_bias, self._piece_bias = (
            array.take(rows, 0)
            for array in (self._ranking, self._term_mix, self._term_bias, self._piece_bias)
        )

    def network_inputs(self, beam: int) -> list[Any]:
        """Those of `DecoderInputs`."""
        rows, lengths = self.rows, self._lengths
        numbers = [row.token for row in rows] + [row.position for row in rows]
        numbers += [progress(row.position, lengths[row.sentence]) for row in rows]
        array = np.array(numbers, np.int64).reshape(3, -1, beam)
        return [array[0], array[1], array[2], self._term_mix.reshape(-1, beam, 2 * self._terms)]

    def side_inputs(self, rows: Ints, tokens: Ints, written: int) -> list[Any]:
        """The same, for these rows once they have spelt so many more pieces, the last `tokens`."""
        chosen = [self.rows[row] for row in rows.tolist()]
        positions = [row.position + written for row in chosen]
        levels = [progress(row.position + written, self._lengths[row.sentence]) for row in chosen]
        term_mix = self._term_mix.take(rows, 0)
        term_mix[:, : self._terms] = 0
        return [*np.array([tokens, positions, levels], np.int64)[..., None], term_mix[:, None]]

    def forms_of(self, i: int, choice: int) -> Sequence[list[int]]:
        """The forms of a term that row i places now. There are none if it has only one."""
        row = self.rows[i]
        term = self._sentences[row.sentence].terms[(choice - self._detokenizer.size) >> 1]
        return term.forms if row.choices else term.opening_forms

    def available(self, terms: Floats) -> Floats:
        """This step's logits (rows, 2 * terms), barred as they were in training."""
        if self._in_order:
            terms = self._as_the_likeliest(terms)
        elif self.most_pending > 1:
            self._ranking *= _ORDER_MEMORY
            self._ranking += np.logaddexp(terms[:, ::2], terms[:, 1::2])
        return terms + self._term_bias

    def in_turn(self, terms: Floats) -> Floats:
        """Lower each term by how far recent steps ranked it behind the next one.

        The model names the next term at every step, and their mean errs less than any one.
        """
        if self._in_order or self.most_pending < 2:
            return terms
        first = (self._ranking + self._term_bias[:, ::2]).max(1, keepdims=True)
        behind = np.maximum(first - self._ranking, 0)
        return np.asarray(terms - (_ORDER_WEIGHT * (1 - _ORDER_MEMORY) * behind).repeat(2, 1))

    def _as_the_likeliest(self, terms: Floats) -> Floats:
        """Give every term the logits of the likeliest pending one.

        In a fixed order, the next term then goes where the model wants any. Otherwise it would
        write on and on, waiting for the one it prefers.
        """
        is_pending = self._term_mix[:, self._terms :, None] > 0
        pending = np.where(is_pending, terms.reshape(len(terms), -1, 2), _BARRED)
        return np.tile(pending.max(1), self._terms)

    def restricted(self, pieces: Floats) -> Floats:
        """The logits (rows, columns), with what must not come next barred."""
        allowed = pieces + self._piece_bias
        for i in self._rows_after_term:
            allowed[i] += self._after_term[self.rows[i].sentence]
        return allowed

    def _placed(self, i: int, row: Hypothesis, choice: int, form: int) -> Hypothesis:
        term, pending = (choice - self._detokenizer.size) >> 1, row.pending - 1
        self._term_bias[i, 2 * term : 2 * term + 2] = _BARRED
        if (successor := self._successors[row.sentence].get(term)) is not None:
            self._term_bias[i, 2 * successor : 2 * successor + 2] = 0
        self._term_mix[i, term], self._term_mix[i, self._terms + term] = 1, 0
        weights = self._term_mix[i, self._terms :]
        weights[weights > 0] = pending_weight(pending)
        placed = self._sentences[row.sentence].terms[term]
        if not placed.takes_endings:
            self._rows_after_term.append(i)
        pieces = self.forms_of(i, choice)[form] if placed.forms else placed.pieces
        choices, position = (*row.choices, choice), row.position + len(pieces)
        forms = (*row.forms, form)
        return Hypothesis(row.sentence, choices, pieces[-1], position, row.free, pending, forms)

    def advance(self, choices: Sequence[int], forms: Mapping[int, int] | None = None) -> None:
        """`forms` has the form for each row that places a term of several."""
        self.steps += 1
        rows, size, most_pending = self.rows, self._detokenizer.size, 0
        self._rows_after_term = []
        for i, choice in enumerate(choices):
            sentence, earlier, _, position, free, pending, taken = rows[i]
            if earlier and earlier[-1] >= size:  # a term was placed last
                self._term_mix[i, (earlier[-1] - size) >> 1] = 0
            if choice >= size:
                rows[i] = self._placed(i, rows[i], choice, forms.get(i, 0) if forms else 0)
                pending -= 1
            else:
                if choice in self._bonuses[sentence]:
                    self._piece_bias[i, self.lists.columns.item(sentence, choice)] = 0
                if free == 1:
                    self._piece_bias[i, EOS + 1 :] = _BARRED
                written, position = (*earlier, choice), position + 1
                rows[i] = Hypothesis(sentence, written, choice, position, free - 1, pending, taken)
            most_pending = max(most_pending, pending)
            if _may_now_end(pending, has_placed=choice >= size, is_first_step=not earlier):
                self._piece_bias[i, EOS] = self._ending
        self.most_pending = most_pending
