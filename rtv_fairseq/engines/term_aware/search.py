"""The term-aware model's two searches: greedy, and with a beam."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rtv_fairseq.arrays import Floats, Ints, log_normalizer, remaining_rows
from rtv_fairseq.config import SearchSettings
from rtv_fairseq.engines.detokenizer import Detokenizer, Found
from rtv_fairseq.engines.term_aware.form_choice import choose_forms
from rtv_fairseq.engines.term_aware.hypotheses import Hypotheses, Hypothesis
from rtv_fairseq.runtime.runner import DecoderState
from rtv_fairseq.text.vocabulary import EOS, PAD


@dataclass
class PointerSearch:
    """One batch. `live` keeps step with the rows of `state`."""

    state: DecoderState
    live: Hypotheses
    penalty: Callable[[Hypothesis, int], float]  # for writing a piece next; infinite to bar it
    detokenizer: Detokenizer
    settings: SearchSettings

    def _logits(self, beam: int, normalize: bool) -> tuple[Floats, Floats, Floats | float]:
        """For each row: logits for the pieces and for the terms, and the model's normaliser.

        Those of the pieces are not yet restricted, since a term's forms may need any.
        """
        live = self.live
        pieces, terms = self.state.step(live.network_inputs(beam))
        pieces, terms = pieces.reshape(len(live.rows), -1), terms.reshape(len(live.rows), -1)
        if live.most_pending or normalize:
            terms = live.available(terms)
        normalizer = log_normalizer(pieces, terms) if normalize else 0.0
        return pieces, terms, normalizer

    def _advance(self, choices: Sequence[int], pieces: Floats, rows: Ints | None) -> None:
        """`rows` are those of the step's logits, `pieces`, that go on; None for all."""
        forms = None
        if self.live.has_forms and max(choices) >= self.detokenizer.size:
            logits_of = pieces.__getitem__ if rows is None else lambda some: pieces[rows[some]]
            forms = choose_forms(self.state, self.live, self.detokenizer, choices, logits_of)
        self.live.advance(choices, forms)

    def _best_piece(self, i: int, logits: Floats, column: int) -> tuple[int, float]:
        """Row i's best piece after penalties, and its logit. `column` leads before them."""
        row, lowered = self.live.rows[i], []
        while True:
            piece = self.live.lists.pieces.item(row.sentence, column)
            if piece in lowered or not (penalty := self.penalty(row, piece)):
                return piece, logits.item(i, column)
            lowered.append(piece)
            logits[i, column] -= penalty
            column = int(logits[i].argmax())

    def _choose(self, pieces: Floats, terms: Floats) -> tuple[list[int], list[float]]:
        """Each row's best choice, and its logit."""
        choices, logits = [], []
        live, bonus, ranked = self.live, self.settings.term_bonus, None
        offered = terms.argmax(1).tolist() if live.most_pending else []
        for i, column in enumerate(pieces.argmax(1).tolist()):
            choice, logit = self._best_piece(i, pieces, column)
            if offered and terms.item(i, offered[i]) + bonus > logit:  # else none can win
                ranked = live.in_turn(terms) if ranked is None else ranked
                term = int(ranked[i].argmax())
                if (best := ranked.item(i, term)) + bonus > logit:
                    choice, logit = self.detokenizer.size + term, best
            choices.append(choice)
            logits.append(logit)
        return choices, logits

    def greedy(self, scored: bool) -> list[Found]:
        live = self.live
        results = [Found((), (), 0.0)] * len(live.rows)
        totals = np.zeros(len(results), np.float32)
        while True:
            pieces, terms, normalizer = self._logits(1, scored)
            choices, logits = self._choose(live.restricted(pieces), terms)
            kept = None
            if scored:
                totals += np.array(logits, np.float32) - normalizer
            if EOS in choices:
                ending = np.array(choices) == EOS
                for i in ending.nonzero()[0].tolist():
                    row, score = live.rows[i], totals.item(i) / (live.steps + 1)
                    results[row.sentence] = Found(row.choices, row.forms, score)
                if choices.count(EOS) == len(choices):
                    return results
                kept = remaining_rows(ending)
                choices, totals = [choices[i] for i in kept.tolist()], totals[kept]
                self.state.keep(kept, kept)
                live.keep(kept)
            self._advance(choices, pieces, kept)

    def _extensions(self, totals: Floats, rows: range) -> Iterator[tuple[float, int, int]]:
        """One sentence's, the best after penalties first, each as its total, row and choice.

        `totals` has the columns of the pieces and then those of the terms, and is used up.
        """
        live, columns = self.live, self.live.lists.pieces.shape[1]
        # Each row's best that is not yet looked at, and those that a penalty has put back.
        leaders = totals[rows.start : rows.stop].argmax(1).tolist()
        heap = [(-totals.item(i, c), i, c, False) for i, c in zip(rows, leaders, strict=True)]
        heapq.heapify(heap)
        while heap[0][0] < math.inf:
            cost, i, column, penalized = heapq.heappop(heap)
            row = live.rows[i]
            if not penalized:
                totals[i, column] = -math.inf
                following = int(totals[i].argmax())
                heapq.heappush(heap, (-totals.item(i, following), i, following, False))
            if column >= columns:
                yield -cost, i, self.detokenizer.size + column - columns
                continue
            piece = live.lists.pieces.item(row.sentence, column)
            if penalized or not (penalty := self.penalty(row, piece)):
                yield -cost, i, piece
            else:
                heapq.heappush(heap, (cost + penalty, i, column, True))

    def beam(self, beam: int) -> list[Found]:
        """A sentence is done once `beam` of its hypotheses have ended among the best."""
        live = self.live
        results, ended = [Found((), (), -math.inf)] * len(live.rows), [0] * len(live.rows)
        so_far = np.full(len(results) * beam, -np.inf, np.float32)
        so_far[::beam] = 0
        live.keep(np.arange(len(results)).repeat(beam))
        while True:
            pieces, terms, normalizer = self._logits(beam, normalize=True)
            terms = live.in_turn(terms) + self.settings.beam_term_bonus
            totals = np.hstack([live.restricted(pieces), terms])
            totals += (so_far - normalizer)[:, None]
            going_on, extensions = [], []
            for first in range(0, len(totals), beam):
                sentence, best = live.rows[first].sentence, []
                for total, i, choice in self._extensions(totals, range(first, first + beam)):
                    if choice == EOS:
                        ended[sentence] += 1
                        score = total / (live.steps + 1) ** self.settings.length_penalty
                        if score > results[sentence].score:
                            row = live.rows[i]
                            results[sentence] = Found(row.choices, row.forms, score)
                    else:
                        best.append((total, i, choice))
                        if len(best) == beam:
                            break
                if best and ended[sentence] < beam:
                    going_on.append(first // beam)
                    # A row with no hypothesis left idles on PAD.
                    extensions += best + [(-math.inf, first, PAD)] * (beam - len(best))
            if not going_on:
                return results
            scores, parents, choices = zip(*extensions, strict=True)
            so_far, rows = np.array(scores, np.float32), np.array(parents)
            self.state.keep(rows, np.array(going_on) if len(rows) < len(totals) else None)
            live.keep(rows)
            self._advance(choices, pieces, rows)
