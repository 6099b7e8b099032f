"""Small NumPy helpers shared by training and search."""

from collections.abc import Sequence
from itertools import chain
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Bools = NDArray[np.bool_]
Record = TypeVar("Record")


def padded(rows: Sequence[Sequence[int]], fill: int, least_width: int = 1) -> Ints:
    """The rows as one array, filled out on the right."""
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    present = np.arange(max(least_width, lengths.max(initial=0))) < lengths[:, None]
    array = np.full(present.shape, fill, np.int64)
    array[present] = np.fromiter(chain.from_iterable(rows), np.int64)
    return array


def rows_of(record: Record, rows: Ints) -> Record:
    """A copy of an object whose attributes are all arrays, with these rows of each."""
    selected = object.__new__(type(record))
    vars(selected).update({name: array.take(rows, 0) for name, array in vars(record).items()})
    return selected
