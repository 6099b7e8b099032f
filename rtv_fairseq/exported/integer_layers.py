"""Stand-ins for the linear layers, which export to ONNX Runtime's integer products.

Inputs are quantised on a scale fixed at export. One taken from each batch would make a sentence's
translation depend on its neighbours.
"""

import copy
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from rtv_fairseq.network.layers import EncoderLayer
from rtv_fairseq.network.stacks import Network
from rtv_fairseq.runtime.weight_forms import INTEGER, INTEGER_ROWS, in_form, weight_scales
from rtv_fairseq.text.vocabulary import PAD

_LARGEST_BIAS = 1 << 30


class IntegerLinear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None, low: float, high: float) -> None:
        super().__init__()
        stored, step = weight.detach().numpy(), (high - low) / 255
        self.register_buffer(INTEGER, torch.from_numpy(in_form(stored, INTEGER)))
        self.weight_scales = nn.Buffer(torch.from_numpy(weight_scales(stored)))
        self.scale = nn.Buffer(torch.tensor(step))
        self.zero = nn.Buffer(torch.tensor(round(-low / step), dtype=torch.uint8))
        self.bias = bias

    def _quantised(self, x: Tensor) -> Tensor:
        if x.dtype == torch.uint8:
            return x
        return torch.onnx.ops.symbolic(
            "QuantizeLinear", (x, self.scale, self.zero), dtype=torch.uint8, shape=x.shape
        )

    def forward(self, x: Tensor, *_: Tensor) -> Tensor:
        weight = self.get_buffer(INTEGER)
        inputs = [self._quantised(x), weight, self.scale, self.weight_scales, self.zero]
        return torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            inputs if self.bias is None else [*inputs, None, self.bias],
            dtype=torch.float32,
            shape=(*x.shape[:-1], weight.shape[1]),
            version=1,
        )


class IntegerHidden(IntegerLinear):
    """A layer and its ReLU, with outputs already quantised for the layer that is `following`.

    It is a convolution of width 1, whose kernel does all that in one pass. For a single row that
    is slower, so it suits the encoder alone.
    """

    def __init__(self, layer: nn.Linear, following: IntegerLinear, low: float, high: float) -> None:
        super().__init__(layer.weight, None, low, high)
        rows = in_form(layer.weight.detach().numpy(), INTEGER_ROWS)
        self.register_buffer(INTEGER_ROWS, torch.from_numpy(rows))
        # The bias joins the integer sums. Where it would overflow them, the weights are as nothing.
        bias = layer.bias.detach() / self.scale
        self.weight_scales.clamp_(min=bias.abs() / _LARGEST_BIAS)
        self.integer_bias = nn.Buffer((bias / self.weight_scales).round().int())
        self.weight_zero = nn.Buffer(torch.tensor(0, dtype=torch.int8))
        # Its inputs start from 0, so that rounding to them is the ReLU.
        self.output_scale, self.output_zero = nn.Buffer(following.scale), nn.Buffer(following.zero)

    def forward(self, x: Tensor, *_: Tensor) -> Tensor:
        rows = self._quantised(x).reshape(1, -1, x.shape[-1])
        weight = self.get_buffer(INTEGER_ROWS)[..., None]
        inputs = [rows, self.scale, self.zero, weight, self.weight_scales, self.weight_zero]
        hidden = torch.onnx.ops.symbolic(
            "com.microsoft::QLinearConv",
            [*inputs, self.output_scale, self.output_zero, self.integer_bias],
            {"channels_last": 1},
            dtype=torch.uint8,
            shape=(*rows.shape[:-1], len(weight)),
            version=1,
        )
        return hidden.reshape(*x.shape[:-1], len(weight))


class IntegerOutput(IntegerLinear):
    """For `TiedOutput`. A rare piece gets the logit that the whole layer would give it."""

    def __init__(self, common: Tensor, embeddings: Tensor, low: float, high: float) -> None:
        super().__init__(common, None, low, high)
        stored = embeddings.detach().numpy()
        rows = torch.from_numpy(in_form(stored, INTEGER_ROWS))
        self.register_buffer(INTEGER_ROWS, rows)
        self.row_scales = nn.Buffer(self.scale * torch.from_numpy(weight_scales(stored)))
        # The zero point is taken off afterwards, since the kernel for one row allows none.
        self.row_offsets = nn.Buffer(-self.row_scales * self.zero * rows.sum(1))
        self.row_offsets[PAD] = -torch.inf

    def select(self, pieces: Tensor, _: Tensor) -> list[Tensor]:
        keys = nn.functional.embedding(pieces, self.get_buffer(INTEGER_ROWS)).mT
        tables = self.row_scales, self.row_offsets
        return [
            keys,
            *(table.index_select(0, pieces.flatten()).view_as(pieces[:, None]) for table in tables),
        ]

    def selected_logits(self, features: Tensor, selected: Sequence[Tensor]) -> Tensor:
        keys, scales, offsets = selected
        sums = torch.onnx.ops.symbolic(
            "MatMulInteger",
            (self._quantised(features), keys),
            dtype=torch.int32,
            shape=(*features.shape[:-1], keys.shape[2]),
        )
        return sums * scales + offsets


def with_integer_layers(network: Network, ranges: Mapping[str, tuple[float, float]]) -> Network:
    """A copy for export. `ranges` has that of the input of each linear layer in use."""
    copied = copy.deepcopy(network)
    common, embeddings = network.common_embeddings(), network.decoder.embed_tokens.weight
    copied.set_submodule("output", IntegerOutput(common, embeddings, *ranges["output"]))
    linear = {
        name: IntegerLinear(layer.weight, layer.bias, *ranges[name])
        for name, layer in network.named_modules()
        if isinstance(layer, nn.Linear) and name in ranges
    }
    for name, layer in network.named_modules():
        if isinstance(layer, EncoderLayer):
            first, second = f"{name}.fc1", f"{name}.fc2"
            linear[first] = IntegerHidden(layer.fc1, linear[second], *ranges[first])
            copied.set_submodule(f"{name}.activation", nn.Identity())
    for name, stand_in in linear.items():
        copied.set_submodule(name, stand_in)
    return copied
