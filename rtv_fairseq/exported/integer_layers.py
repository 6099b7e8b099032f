"""Stand-ins for the linear layers, which export to ONNX Runtime's integer products.

Inputs are quantised on a scale fixed at export. One taken from each batch would make a sentence's
translation depend on its neighbours.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from rtv_fairseq.decoding.onnx_runner import INTEGER, INTEGER_ROWS, in_form, weight_scales
from rtv_fairseq.text.vocabulary import PAD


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
