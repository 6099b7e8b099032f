"""What a search needs from whatever runs the network."""

import copy
from collections.abc import Sequence
from typing import Any, Protocol

from rtv_fairseq.arrays import Floats, Ints
from rtv_fairseq.config import NetworkConfig


class Runner(Protocol):
    """`Network.start` and `Network.step`. Inputs and logits are NumPy; the rest is its own."""

    config: NetworkConfig
    workers: int  # how many batches should run at once
    batch_tokens: int  # how many input tokens a batch should hold

    def start(self, inputs: Sequence[Any]) -> list[Any]: ...

    def step(
        self, inputs: Sequence[Any], encoder_output: list[Any], past: list[Any]
    ) -> tuple[list[Floats], list[Any]]: ...

    def zeros(self, shape: tuple[int, ...]) -> Any: ...

    def take(self, arrays: list[Any], rows: Ints) -> list[Any]:
        """No more rows than there are. `arrays` may be overwritten."""


class DecoderState:
    """One batch being decoded: the encoder's output, and the cache of `beam` rows a sentence."""

    def __init__(self, runner: Runner, inputs: Sequence[Any], beam: int = 1) -> None:
        config = runner.config
        shape = len(inputs[0]) * beam, config.decoder_key_heads, 0, config.width // config.heads
        self._runner, self._beam = runner, beam
        self._encoder_output = runner.start(inputs)
        self._cache = [runner.zeros(shape)] * (2 * config.decoder_layers)

    def step(self, inputs: Sequence[Any]) -> list[Floats]:
        logits, self._cache = self._runner.step(inputs, self._encoder_output, self._cache)
        return logits

    def fork(self, rows: Ints) -> "DecoderState":
        """A copy of these rows, each as a sentence of its own, to take steps that do not count."""
        fork = copy.copy(self)
        fork._beam, fork._cache = 1, [array[rows] for array in self._cache]
        fork._encoder_output = [array[rows // self._beam] for array in self._encoder_output]
        return fork

    def keep(self, rows: Ints, sentences: Ints | None) -> None:
        """Go on with these rows of the cache and, if any have left, these sentences."""
        self._cache = self._runner.take(self._cache, rows)
        if sentences is not None:
            self._encoder_output = self._runner.take(self._encoder_output, sentences)
