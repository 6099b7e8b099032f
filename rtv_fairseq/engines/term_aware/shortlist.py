"""The pieces that a search weighs: the commonest, and the rarer ones that its source suggests.

A third of a step's time would otherwise go to the logits of pieces that have no chance.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rtv_fairseq.arrays import Ints, padded
from rtv_fairseq.terms.lexical_table import LexicalTable
from rtv_fairseq.text.vocabulary import PAD

# Of a source piece's translations. `benchmarks/constants.py` tries other values on dev.
_MOST_TRANSLATIONS, _LEAST_SHARE = 32, 0.005


class Shortlists(NamedTuple):
    """One for each sentence. Its logits have a column for each common piece, and then each rare."""

    rare: Ints  # padded
    pieces: NDArray[np.integer]  # by column
    columns: NDArray[np.integer]  # by piece; that of PAD for a piece that is not listed


class Shortlister:
    """SentencePiece numbers pieces by frequency, so the `common` ones are the first."""

    def __init__(self, table: LexicalTable, common: int | None) -> None:
        self._numbers = np.arange(size := len(table.target_totals), dtype=np.min_scalar_type(size))
        self._common = common
        if common is not None:
            translations, shares = table.likely_targets(_MOST_TRANSLATIONS)
            self._suggested = np.where(shares >= _LEAST_SHARE, translations, PAD)

    def __call__(self, sources: Ints, needed: Sequence[Sequence[int]] = ()) -> Shortlists:
        """`sources` are padded. `needed` has pieces for each that must be listed."""
        count, common, numbers = len(sources), self._common, self._numbers
        if common is None:
            whole = np.broadcast_to(numbers, (count, len(numbers)))
            return Shortlists(sources[:, :0], whole, whole)

        listed = np.zeros((count, len(numbers)), bool)
        starts = np.arange(0, listed.size, len(numbers))[:, None]
        listed.put(starts + self._suggested.take(sources, 0).reshape(count, -1), True)
        if any(needed):
            listed.put(starts + padded(needed, PAD), True)
        listed[:, :common] = False
        found = listed.reshape(-1).nonzero()[0]
        rows, rare = np.divmod(found, len(numbers))
        places = np.arange(common, common + len(found)) - found.searchsorted(starts[:, 0])[rows]

        # Export would take a single rare column for a fixed number.
        pieces = np.full((count, places.max(initial=common + 1) + 1), PAD, numbers.dtype)
        columns = np.full(listed.shape, PAD, numbers.dtype)
        pieces[:, :common] = columns[:, :common] = numbers[:common]
        pieces[rows, places], columns[rows, rare] = rare, places
        return Shortlists(pieces[:, common:].astype(np.int64), pieces, columns)
