"""Runs an exported network in ONNX Runtime, with integer products. It needs no torch.

The graphs hold no large weights. Each is named for the stored weight that it is made from.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from rtv_fairseq.arrays import Floats, Ints
from rtv_fairseq.config import NetworkConfig
from rtv_fairseq.runtime.hardware import usable_cores
from rtv_fairseq.runtime.weight_forms import in_form, with_output_layer
from rtv_fairseq.terms.model_inputs import BARRED, encoder_part

_ENCODER_TOKENS = 400  # at a time, so that a layer's output stays in the processor's cache
# A fifth of the work holds Python's lock, so further threads would gain little, and take memory.
_MOST_WORKERS = 4

# For a program that loaded ONNX Runtime before this package could set ORT_DISABLE_TELEMETRY.
onnxruntime.disable_telemetry_events()


def _joined(parts: Sequence[NDArray[Any]], fill: float) -> NDArray[Any]:
    """One array of the encoder's output from its parts, padded with `fill`."""
    shapes = np.array([part.shape for part in parts])
    if (shapes[:, 1:] == shapes[0, 1:]).all():
        return np.concatenate(parts)
    shape = shapes[:, 0].sum(), *shapes[:, 1:].max(0)
    whole, first = np.full(shape, fill, parts[0].dtype), 0
    for part in parts:
        whole[(slice(first, first + len(part)), *map(slice, part.shape[1:]))] = part
        first += len(part)
    return whole


class _Graph:
    def __init__(self, name: str, graph: bytes, weights: Mapping[str, NDArray[Any]]) -> None:
        options = onnxruntime.SessionOptions()
        # Whole batches run side by side, which scales better than splitting these small products.
        options.intra_op_num_threads = 1
        # Most of a step's buffers keep their size from call to call, and the encoder's do not.
        options.enable_mem_pattern = name == "step"
        options.log_severity_level = 3
        self._weights = [onnxruntime.OrtValue.ortvalue_from_numpy(w) for w in weights.values()]
        options.add_external_initializers(list(weights), self._weights)
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._outputs = [made.name for made in self._session.get_outputs()]
        # The inner session checks its inputs too. The wrapper's own checks are 6% of a step.
        self._run = getattr(self._session, "_sess", self._session).run

    def __call__(self, inputs: Sequence[Any]) -> list[Any]:
        return self._run(self._outputs, dict(zip(self._inputs, inputs, strict=True)), None)


class OnnxRunner:
    batch_tokens = 2_560

    def __init__(
        self,
        config: NetworkConfig,
        graphs: Mapping[str, bytes],
        needs: Mapping[str, Mapping[str, Sequence[str]]],
        weights: Mapping[str, NDArray[Any]],
        workers: int | None,
    ) -> None:
        """`needs` gives, for each graph and initializer, a stored weight's name and its form."""
        self.config = config
        self.workers = workers or min(usable_cores(), _MOST_WORKERS)
        weights = with_output_layer(weights, config)
        self._start, self._step = (
            _Graph(
                g, graphs[g], {k: in_form(weights[n], form) for k, (n, form) in needs[g].items()}
            )
            for g in ("start", "step")
        )

    def start(self, inputs: Sequence[Any]) -> list[Any]:
        sentences, length = inputs[0].shape
        size = max(1, _ENCODER_TOKENS // length)
        if sentences <= size:
            return self._start(inputs)
        rows = (slice(first, first + size) for first in range(0, sentences, size))
        parts = [self._start(encoder_part(inputs, part)) for part in rows]
        bias = self.config.padding_bias_index
        arrays = enumerate(zip(*parts, strict=True))
        return [_joined(array, BARRED if i == bias else 0) for i, array in arrays]

    def step(
        self, inputs: Sequence[Any], encoder_output: list[Any], past: list[Any]
    ) -> tuple[list[Floats], list[Any]]:
        outputs = self._step([*inputs, *encoder_output, *past])
        return outputs[: -len(past)], outputs[-len(past) :]

    def zeros(self, shape: tuple[int, ...]) -> Floats:
        return np.zeros(shape, np.float32)

    def take(self, arrays: list[Any], rows: Ints) -> list[Any]:
        moves = [(row, origin) for row, origin in enumerate(rows.tolist()) if row != origin]
        if any(origin < len(rows) for _, origin in moves):  # it might be overwritten first
            return [array.take(rows, 0) for array in arrays]
        for array in arrays:
            for row, origin in moves:
                array[row] = array[origin]
        return [array[: len(rows)] for array in arrays]
