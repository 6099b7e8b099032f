"""Small NumPy helpers shared by training and search."""

from collections.abc import Sequence
from itertools import product
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Bools = NDArray[np.bool_]
Record = TypeVar("Record")

_ROWS_AT_ONCE = 16  # of logits; so many stay in the processor's cache


def padded(rows: Sequence[Sequence[int]], fill: int, least_width: int = 1) -> Ints:
    """The rows as one array, filled out on the right."""
    width = max(least_width, max(map(len, rows), default=0))
    filled = [[*row, *[fill] * (width - len(row))] for row in rows]
    return np.array(filled, np.int64).reshape(len(rows), width)


def log_normalizer(*logits: Floats) -> Floats:
    """`logsumexp` over each row of all the parts together."""
    peak = np.max([part.max(1) for part in logits], 0)
    total = np.zeros_like(peak)
    for part, start in product(logits, range(0, len(peak), _ROWS_AT_ONCE)):
        rows = slice(start, start + _ROWS_AT_ONCE)
        shifted = part[rows] - peak[rows, None]
        total[rows] += np.exp(shifted, out=shifted).sum(1)
    return np.asarray(peak + np.log(total))


def remaining_rows(leaving: Bools) -> Ints:
    """The rows that stay. The last ones fill the gaps, so that few have to move."""
    count = len(leaving) - np.count_nonzero(leaving)
    rows = np.arange(count)
    rows[leaving[:count]] = count + (~leaving[count:]).nonzero()[0]
    return rows


def rows_of(record: Record, rows: Ints) -> Record:
    """A copy of an object, with these rows of each of its arrays."""
    selected = object.__new__(type(record))
    for name, value in vars(record).items():
        setattr(selected, name, value.take(rows, 0) if isinstance(value, np.ndarray) else value)
    return selected
