"""The term-aware model's two searches: greedy, and with a beam."""

from dataclasses import dataclass

import numpy as np

from rtv_fairseq.arrays import Floats, Ints, remaining_rows, rows_of
from rtv_fairseq.config import SearchSettings
from rtv_fairseq.decoding.coverage import Coverage
from rtv_fairseq.decoding.hypotheses import Hypotheses
from rtv_fairseq.decoding.repetition import Repetition
from rtv_fairseq.decoding.runner import DecoderState
from rtv_fairseq.decoding.spelling import Found, Speller, log_normalizer
from rtv_fairseq.text.vocabulary import EOS, PAD


class _Results:
    """The best finished hypothesis of each sentence."""

    def __init__(self, live: Hypotheses) -> None:
        self.choices = live.choices.copy()
        self.scores = np.full(len(live.sentence), -np.inf)

    def record(self, live: Hypotheses, rows: Ints, scores: Floats) -> None:
        self.choices[live.sentence[rows]] = live.choices[rows]
        self.scores[live.sentence[rows]] = scores

    def found(self) -> list[Found]:
        pairs = zip(self.choices, self.scores.tolist(), strict=True)
        return [Found(choices[choices != PAD].tolist(), score) for choices, score in pairs]


@dataclass
class PointerSearch:
    """One batch. `live`, `repetition` and `coverage` keep step with the rows of `state`."""

    state: DecoderState
    live: Hypotheses
    repetition: Repetition
    coverage: Coverage
    speller: Speller
    settings: SearchSettings

    def _logits(self, beam: int, normalize: bool) -> tuple[Floats, Floats, Floats | float]:
        """For each row: logits for the pieces and for the terms, and the model's normaliser."""
        pieces, terms = self.state.step(self.live.network_inputs(beam))
        pieces = pieces.reshape(-1, pieces.shape[2])
        terms = self.live.available(terms.reshape(len(pieces), -1))
        normalizer = log_normalizer(pieces, terms) if normalize else 0.0
        self.live.restrict(pieces, self.speller)
        self.coverage.reward(pieces)
        return pieces, terms, normalizer

    def _keep(self, rows: Ints) -> None:
        self.live, self.coverage = rows_of(self.live, rows), rows_of(self.coverage, rows)
        self.repetition.keep(rows)

    def _advance(self, choices: Ints) -> None:
        self.live.advance(choices, self.speller.size)
        self.repetition.advance(choices.tolist())
        self.coverage.advance(choices)

    def _choose(self, rows: Ints, scored: bool) -> tuple[Ints, Floats | None]:
        """Each row's best choice, and if `scored` its log-probability."""
        pieces, terms, normalizer = self._logits(1, scored)
        if self.settings.eos_penalty:
            pieces[:, EOS] -= self.settings.eos_penalty
        choices = self.repetition.best(pieces)
        if not self.live.any_pending and not scored:
            return choices, None
        logits = pieces[rows, choices]
        needed = logits - self.settings.term_bonus
        if np.count_nonzero(terms > needed[:, None]):  # else no term wins, whatever its turn
            terms -= self.live.out_of_turn()
            best = terms.max(1)
            places = best > needed
            choices = np.where(places, self.speller.size + terms.argmax(1), choices)
            logits = np.where(places, best, logits)
        return choices, logits - normalizer if scored else None

    def greedy(self, scored: bool) -> list[Found]:
        results = _Results(self.live)
        rows = np.arange(len(self.live.sentence))
        totals = np.zeros(len(rows), np.float32)
        while True:
            choices, scores = self._choose(rows, scored)
            if scores is not None:
                totals += scores
            if EOS in choices.tolist():
                ends, kept = (choices == EOS).nonzero()[0], remaining_rows(choices == EOS)
                results.record(self.live, ends, totals[ends] / (self.live.steps + 1))
                if not len(kept):
                    return results.found()
                rows, choices, totals = rows[: len(kept)], choices[kept], totals[kept]
                self.state.keep(kept, kept)
                self._keep(kept)
            self._advance(choices)

    def _extensions(self, pieces: Floats, terms: Floats, beam: int) -> tuple[Ints, Floats]:
        """Each row's `beam` best pieces and all its terms, as choices and their logits."""
        rows = np.arange(len(pieces))
        choices, logits = [], []
        for _ in range(beam):  # a few passes of argmax are quicker than one partition
            choices.append(pieces.argmax(1))
            logits.append(pieces[rows, choices[-1]])
            pieces[rows, choices[-1]] = -np.inf
        term_choices = np.broadcast_to(self.speller.size + np.arange(terms.shape[1]), terms.shape)
        return (
            np.column_stack([*choices, term_choices]),
            np.column_stack([*logits, terms + self.settings.beam_term_bonus]),
        )

    def beam(self, beam: int) -> list[Found]:
        """A sentence is done once `beam` of its hypotheses have ended among the best."""
        results = _Results(self.live)
        ended = np.zeros(len(self.live.sentence), np.int64)
        totals = np.full((len(ended), beam), -np.inf, np.float32)
        totals[:, 0] = 0
        self._keep(self.live.sentence.repeat(beam))
        while True:
            live = self.live
            pieces, terms, normalizer = self._logits(beam, normalize=True)
            self.repetition.penalize(pieces)
            terms -= live.out_of_turn()
            base = totals.reshape(-1) - normalizer
            ending = (base + pieces[:, EOS]).reshape(-1, beam)
            pieces[:, EOS] = -np.inf
            choices, logits = self._extensions(pieces, terms, beam)
            extended = (base[:, None] + logits).reshape(len(totals), -1)
            best = np.argsort(-extended, 1, kind="stable")[:, :beam]
            totals = np.take_along_axis(extended, best, 1)

            first_rows = np.arange(len(totals)) * beam
            ending[ending < totals[:, -1:]] = -np.inf
            ended += np.isfinite(ending).sum(1)
            scores = ending.max(1) / (live.steps + 1) ** self.settings.length_penalty
            better = scores > results.scores[live.sentence[first_rows]]
            results.record(live, (first_rows + ending.argmax(1))[better], scores[better])

            going_on = np.flatnonzero((ended < beam) & np.isfinite(totals[:, 0]))
            if not len(going_on):
                return results.found()
            parents, columns = np.divmod(best[going_on], choices.shape[1])
            parents = (first_rows[going_on, None] + parents).reshape(-1)
            self.state.keep(parents, going_on if len(going_on) < len(totals) else None)
            self._keep(parents)
            totals, ended = totals[going_on], ended[going_on]
            # A row with no hypothesis left idles on PAD.
            chosen = choices[parents, columns.reshape(-1)]
            self._advance(np.where(np.isfinite(totals.reshape(-1)), chosen, PAD))
