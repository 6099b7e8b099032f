"""Stand-ins for the linear layers, which multiply in bf16 for a search in torch.

On a CPU, torch builds a bf16 kernel for each new shape, which takes longer than most of a step's
products. So attention, whose shapes change at every step, stays in fp32.
"""

import torch
from torch import Tensor, nn

from rtv_fairseq.network.stacks import Network, TiedOutput

_SIZE_BITS = 3  # a number of rows is rounded up to so many leading bits, to need few kernels
_TYPICAL_ROWS = 64


class Bf16Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None, returns: torch.dtype) -> None:
        super().__init__()
        self._outputs, self._returns = len(weight), returns
        self._weight = weight.detach().bfloat16()
        self._bias = None if bias is None else bias.detach().bfloat16()
        if weight.is_cpu:  # as torch.compile does; `linear` would lay it out anew at every call
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, _TYPICAL_ROWS)

    def _on_cpu(self, x: Tensor) -> Tensor:
        count, width = x.shape[:-1].numel(), x.shape[-1]
        unit = 1 << max(count.bit_length() - _SIZE_BITS, 0)
        rows = torch.empty(max(count + -count % unit, 1), width, dtype=torch.bfloat16)
        rows[:count] = x.reshape(count, width)
        y = torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, "none", [], "")
        return y[:count].view(*x.shape[:-1], self._outputs)

    def forward(self, x: Tensor, *_: Tensor) -> Tensor:
        if x.is_cpu:
            return self._on_cpu(x).to(self._returns)
        return nn.functional.linear(x.bfloat16(), self._weight, self._bias).to(self._returns)


class Bf16Output(Bf16Linear, TiedOutput):
    """A shortlist's rare pieces are few, and stay in fp32."""


def use_bf16_layers(network: Network) -> None:
    for name, layer in list(network.named_modules()):
        if isinstance(layer, nn.Linear):
            returns = torch.bfloat16 if name.endswith("fc1") else torch.float32  # fc2 is next
            network.set_submodule(name, Bf16Linear(layer.weight, layer.bias, returns))
    network.output = Bf16Output(network.common_embeddings(), None, torch.float32)
