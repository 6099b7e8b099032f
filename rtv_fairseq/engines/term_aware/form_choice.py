"""Which of its forms a term takes: the one that the model is likeliest to spell there.

The forms are spelt in side steps, on a copy of the decoder's cache, and only as far as it takes to
tell them apart. So to the search a term is still one step, and the cost is linear in the forms.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rtv_fairseq.arrays import Floats, log_normalizer
from rtv_fairseq.engines.detokenizer import Detokenizer
from rtv_fairseq.engines.term_aware.hypotheses import Hypotheses
from rtv_fairseq.runtime.runner import DecoderState

_MARGIN = 3.0  # nats behind the leader, at which a spelling is given up
_MOST_SPELLINGS = 4  # of one term, at a time


class _Spelling(NamedTuple):
    """The first pieces of some of a term's forms."""

    score: float  # their log-probability
    row: int  # of the search
    forms: dict[int, Sequence[int]]  # by their numbers
    parent: int  # the row of the side step before; -1 once the spelling is complete


def _extended(
    spelling: _Spelling,
    parent: int,
    depth: int,
    logits: Floats,
    live: Hypotheses,
    detokenizer: Detokenizer,
) -> Iterator[_Spelling]:
    """By each next piece that one of its forms has. `logits` are normalised."""
    sentence = live.rows[spelling.row].sentence
    by_piece: dict[int, dict[int, Sequence[int]]] = defaultdict(dict)
    for number, pieces in spelling.forms.items():
        if len(pieces) > depth:
            by_piece[pieces[depth]][number] = pieces
        else:  # `cell` has to end here, and not grow into `cells`
            ending = log_normalizer(
                logits[None] + detokenizer.after_term[live.lists.pieces[sentence]]
            )
            yield _Spelling(spelling.score + ending.item(), spelling.row, {number: pieces}, -1)
    for piece, forms in by_piece.items():
        score = spelling.score + logits.item(live.lists.columns.item(sentence, piece))
        goes_on = any(len(pieces) > depth + 1 for pieces in forms.values())
        yield _Spelling(score, spelling.row, forms, parent if goes_on else -1)


def _leaders(spellings: list[_Spelling]) -> list[_Spelling]:
    """Those of one term that may still win. A score can only fall."""
    spellings.sort(key=lambda spelling: -spelling.score)
    kept = []
    for spelling in spellings[:_MOST_SPELLINGS]:
        if spelling.score >= spellings[0].score - _MARGIN:
            kept.append(spelling)
            if spelling.parent < 0:
                break
    return kept


def choose_forms(
    state: DecoderState,
    live: Hypotheses,
    detokenizer: Detokenizer,
    choices: Sequence[int],
    logits_of: Callable[[list[int]], Floats],
) -> dict[int, int]:
    """The form for each row whose choice is a term of several. `logits_of` gives rows' logits."""
    placing = (row for row, choice in enumerate(choices) if choice >= detokenizer.size)
    going_on = [
        _Spelling(0.0, row, dict(enumerate(forms)), row)
        for row in placing
        if (forms := live.forms_of(row, choices[row]))
    ]
    chosen: dict[int, int] = {}
    complete: list[_Spelling] = []
    parents, depth = [spelling.row for spelling in going_on], 0
    if not going_on:
        return chosen
    logits = logits_of(parents)
    while going_on:
        by_row: dict[int, list[_Spelling]] = defaultdict(list)
        logits = logits - log_normalizer(logits)[:, None]
        for spelling, parent, own in zip(going_on, parents, logits, strict=True):
            by_row[spelling.row] += _extended(spelling, parent, depth, own, live, detokenizer)
        for spelling in complete:
            by_row[spelling.row].append(spelling)
        going_on, complete = [], []
        for row, spellings in by_row.items():
            best, *others = _leaders(spellings)
            if not others and (best.parent < 0 or len(best.forms) == 1):
                chosen[row] = min(best.forms)
                continue
            for spelling in (best, *others):
                (complete if spelling.parent < 0 else going_on).append(spelling)
        if going_on:
            rows, origins = np.array([(s.row, s.parent) for s in going_on]).T
            pieces = np.array([s.forms[min(s.forms)][depth] for s in going_on])
            state, parents, depth = state.fork(origins), list(range(len(rows))), depth + 1
            logits = state.step(live.side_inputs(rows, pieces, depth))[0][:, 0]
    return chosen
