"""Runs a network in torch: on CUDA, and for checkpoints."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from rtv_fairseq.arrays import Floats, Ints
from rtv_fairseq.network.precision import has_bf16
from rtv_fairseq.network.stacks import Network
from rtv_fairseq.runtime.bf16_layers import use_bf16_layers


class TorchRunner:
    workers = 1

    def __init__(self, network: Network, exact: bool) -> None:
        """It works on a copy, so `network` may go on training."""
        self.network = copy.deepcopy(network).float().eval()
        self.config = network.config
        self._device = network.decoder.embed_tokens.weight.device
        self.batch_tokens = 32_768 if self._device.type == "cuda" else 3_072
        if not exact and has_bf16(self._device):
            use_bf16_layers(self.network)

    def _tensors(self, arrays: Sequence[Any]) -> list[Tensor]:
        return [torch.from_numpy(array).to(self._device) for array in arrays]

    @torch.no_grad()
    def start(self, inputs: Sequence[Any]) -> list[Tensor]:
        return [x.contiguous() for x in self.network.start(self._tensors(inputs))]

    @torch.no_grad()
    def step(
        self, inputs: Sequence[Any], encoder_output: list[Tensor], past: list[Tensor]
    ) -> tuple[list[Floats], list[Tensor]]:
        logits, cache = self.network.step(self._tensors(inputs), encoder_output, past)
        return [x.cpu().numpy() for x in logits], cache

    def zeros(self, shape: tuple[int, ...]) -> Tensor:
        return torch.zeros(shape, device=self._device)

    def take(self, arrays: list[Tensor], rows: Ints) -> list[Tensor]:
        (index,) = self._tensors([rows])
        return [array.index_select(0, index) for array in arrays]
