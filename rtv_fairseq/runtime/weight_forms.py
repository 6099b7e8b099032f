"""The forms in which an exported model's graphs take its stored weights.

A processor without VNNI adds the products of two neighbouring weights in 16 bits. Inputs go up to
255, so two such integer weights may sum to no more than 128.
"""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rtv_fairseq.arrays import Floats
from rtv_fairseq.config import NetworkConfig

FLOAT, INTEGER, INTEGER_ROWS = "float", "int8", "int8_rows"
EMBEDDINGS = "decoder.embed_tokens.weight"
Stored = TypeVar("Stored", bound=Any)


def _largest(weight: Floats) -> Floats:
    return np.asarray(np.abs(weight).max(1, initial=1e-8))


def weight_scales(weight: Floats) -> Floats:
    """One for each output of a weight (outputs, inputs)."""
    neighbours = weight[:, :-1:2] + weight[:, 1::2]
    return np.asarray(np.maximum(_largest(weight), _largest(neighbours)) / 127, np.float32)


def in_form(stored: NDArray[Any], form: str) -> NDArray[Any]:
    weight = stored.astype(np.float32)
    if form == FLOAT:
        return weight
    weight /= weight_scales(weight)[:, None]
    rows = np.rint(weight, out=weight).astype(np.int8)
    return rows if form == INTEGER_ROWS else np.ascontiguousarray(rows.T)


def with_output_layer(weights: Mapping[str, Stored], config: NetworkConfig) -> dict[str, Stored]:
    """It is tied to the target embeddings, and so is not stored."""
    common = weights[EMBEDDINGS][: config.common_pieces]
    return {**weights, "output.weight": common}
