"""How likely the term-aware model finds a given text, piece by piece."""

from collections.abc import Sequence

import numpy as np

from rtv_fairseq.arrays import Floats, padded
from rtv_fairseq.decoding.hypotheses import Hypotheses
from rtv_fairseq.decoding.runner import DecoderState
from rtv_fairseq.decoding.spelling import log_normalizer
from rtv_fairseq.text.vocabulary import PAD


def piece_log_probabilities(
    state: DecoderState, live: Hypotheses, targets: Sequence[list[int]]
) -> list[Floats]:
    """`live` has one row for each target, whose pieces it lists, and no terms."""
    steps, sentences = [], np.arange(len(targets))
    for pieces in padded(targets, PAD).T:
        logits = state.step(live.network_inputs(1))[0][:, 0]
        columns = live.lists.columns[sentences, pieces]
        steps.append(logits[sentences, columns] - log_normalizer(logits))
        live.advance(pieces.tolist())
    rows = np.column_stack(steps)
    return [row[: len(target)] for row, target in zip(rows, targets, strict=True)]
