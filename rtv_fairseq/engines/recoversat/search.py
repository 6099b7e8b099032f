"""RecoverSAT's greedy search, with forced translation: all segments of all sentences in a step."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rtv_fairseq.arrays import Bools, Floats, Ints, log_normalizer, padded, remaining_rows, rows_of
from rtv_fairseq.engines.detokenizer import Bar, Detokenizer, Found
from rtv_fairseq.runtime.runner import DecoderState, Runner
from rtv_fairseq.terms.model_inputs import Sentence
from rtv_fairseq.terms.segments import assign_terms
from rtv_fairseq.text.vocabulary import BOS, DEL, EOS, PAD, UNK

_EXTRA_STEPS = 20


@dataclass
class _Segments:
    """The unfinished sentences. Shapes start with (sentences, K), or (sentences, 1)."""

    sentence: Ints
    limit: Ints  # the step from which no more free text is written
    forced: Ints  # (..., pieces + 1) the pieces of a segment's terms, end to end, then PAD
    closes: Ints  # (..., pieces + 1) at a term's last piece its choice, else PAD
    cursor: Ints  # the next forced piece
    tokens: Ints
    in_term: Bools
    after_term: Bools
    ended: Bools
    written: Bools  # (sentences, steps * K) which entries of the cache count

    @classmethod
    def of(cls, sentences: Sequence[Sentence], count: int, size: int, drop: bool) -> "_Segments":
        forced, closes = [], []
        for terms in (sentence.terms for sentence in sentences):
            for numbers in assign_terms(len(terms), count, drop):
                forced.append([*(piece for t in numbers for piece in terms[t].pieces), PAD])
                marks = ([PAD] * (len(terms[t].pieces) - 1) + [size + 2 * t] for t in numbers)
                closes.append([*(mark for term in marks for mark in term), PAD])
        shape = len(sentences), count
        lengths = np.array([[len(sentence.source)] for sentence in sentences])
        pieces = padded(forced, PAD).reshape(*shape, -1)
        return cls(
            sentence=np.arange(len(sentences)),
            limit=np.where(lengths > 0, lengths // count + _EXTRA_STEPS, 0),
            forced=pieces,
            closes=padded(closes, PAD).reshape(*shape, -1),
            cursor=np.zeros(shape, np.int64),
            tokens=np.full(shape, BOS),
            in_term=pieces[..., 0] != PAD,
            after_term=np.zeros(shape, bool),
            ended=np.zeros(shape, bool),
            written=np.zeros((len(sentences), 0), bool),
        )

    def advance(self, chosen: Ints, allow_drop: bool) -> Ints:
        """Take the model's choices, EOS where it had none. Return what each segment wrote."""
        piece, closes = (
            np.take_along_axis(script, self.cursor[..., None], 2)[..., 0]
            for script in (self.forced, self.closes)
        )
        if not allow_drop:
            chosen = np.where((chosen == DEL) & (self.forced[..., 0] != PAD), EOS, chosen)
        # A segment takes its next term where it would have ended.
        forcing = (chosen == EOS) & (piece != PAD) & ~self.ended
        self.cursor += forcing
        self.after_term = forcing & (closes != PAD)
        self.in_term = forcing & ~self.after_term
        self.tokens = np.where(forcing, piece, chosen)
        self.ended |= ~forcing & ((chosen == EOS) | (chosen == DEL))
        return np.where(forcing, closes, np.where(chosen == EOS, PAD, chosen))


def _avoid_barred_forms(logits: Floats, bar: Bar, sentence: int, written: Sequence[int]) -> None:
    """Bar the leading pieces of one segment, until one of them completes no barred form."""
    while bar(sentence, (*written, best := int(logits.argmax())), ()):
        logits[best] = -np.inf


def search_segments(
    runner: Runner,
    detokenizer: Detokenizer,
    sentences: Sequence[Sentence],
    bar: Bar | None,
    allow_drop: bool,
    scored: bool,
) -> list[Found]:
    """A term opens its segment before anything is written, so it takes its first form."""
    count = runner.config.segments
    state = DecoderState(runner, [padded([[*s.source, EOS] for s in sentences], PAD)])
    live = _Segments.of(sentences, count, detokenizer.size, allow_drop)
    steps: list[Ints] = []
    without_digits = np.array([not sentence.digits for sentence in sentences])
    totals, choices_made = np.zeros((2, len(sentences)))
    while len(live.sentence):
        live.written = np.concatenate([live.written, ~live.ended], 1)
        choosing = ~live.ended & ~live.in_term & (len(steps) < live.limit)
        positions = np.full_like(live.tokens, len(steps))
        (logits,) = state.step([live.tokens, positions, live.written, np.flatnonzero(choosing)])
        normalizer = log_normalizer(logits) if scored else 0

        logits[:, :EOS] = logits[:, UNK] = -np.inf
        logits[live.after_term[choosing]] += detokenizer.after_term
        rows, segments = choosing.nonzero()
        owners = live.sentence[rows]
        logits[without_digits[owners]] += detokenizer.no_digits
        if bar:
            if not steps:  # else two segments could spell one word between them
                logits += detokenizer.after_term
            for row, sentence, segment in zip(logits, owners, segments, strict=True):
                so_far = [step.item(sentence, segment) for step in steps]
                _avoid_barred_forms(row, bar, sentence, so_far)
        chosen = np.full_like(live.tokens, EOS)
        chosen[choosing] = logits.argmax(1)
        if scored:
            np.add.at(totals, owners, logits.max(1) - normalizer)
            np.add.at(choices_made, owners, 1)

        steps.append(np.full((len(sentences), count), PAD))
        steps[-1][live.sentence] = live.advance(chosen, allow_drop)
        if (finished := np.asarray(live.ended.all(1))).any():
            rows = remaining_rows(finished)
            live = rows_of(live, rows)
            state.keep(rows, rows)

    written = np.stack(steps, -1)  # (sentences, K, steps)
    kept = (written != PAD) & ~(written == DEL).any(-1, keepdims=True)
    scores = totals / np.maximum(choices_made, 1)
    results = zip(written, kept, scores.tolist(), strict=True)
    return [Found(choices[keep].tolist(), (), score) for choices, keep, score in results]
