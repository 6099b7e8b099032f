"""One training pair, as the models' batchers get it."""

from typing import NamedTuple


class Example(NamedTuple):
    """Piece ids without EOS. `seed` decides this draw's terms or cuts."""

    source: list[int]
    target: list[int]
    seed: int
