"""Runs a network in torch: on CUDA, and for checkpoints."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from rtv_fairseq.arrays import Floats, Ints
from rtv_fairseq.network.precision import has_bf16
from rtv_fairseq.network.stacks import Network


class TorchRunner:
    workers = 1

    def __init__(self, network: Network, exact: bool) -> None:
        """`network` may still be in training: its weights are read anew at each call."""
        self.network = network
        self.config = network.config
        self._exact = exact

    @property
    def _device(self) -> torch.device:
        return self.network.decoder.embed_tokens.weight.device

    @property
    def batch_tokens(self) -> int:
        return 32_768 if self._device.type == "cuda" else 6_144

    def _precision(self) -> torch.autocast:
        enabled = not self._exact and has_bf16(self._device)
        return torch.autocast(self._device.type, torch.bfloat16, enabled=enabled)

    def _tensors(self, arrays: Sequence[Any]) -> list[Tensor]:
        device = self._device
        return [torch.from_numpy(array).to(device) for array in arrays]

    @torch.no_grad()
    def start(self, inputs: Sequence[Any]) -> list[Tensor]:
        with self._precision():
            return [x.contiguous() for x in self.network.start(self._tensors(inputs))]

    @torch.no_grad()
    def step(
        self, inputs: Sequence[Any], constants: list[Tensor], past: list[Tensor]
    ) -> tuple[list[Floats], list[Tensor]]:
        with self._precision():
            logits, cache = self.network.step(self._tensors(inputs), constants, past)
        return [x.cpu().float().numpy() for x in logits], cache

    def zeros(self, shape: tuple[int, ...]) -> Tensor:
        # The narrowest type, so that joining it to keys and values does not widen them.
        return torch.zeros(shape, dtype=torch.bfloat16, device=self._device)

    def take(self, arrays: list[Tensor], rows: Ints) -> list[Tensor]:
        (index,) = self._tensors([rows])
        return [array.index_select(0, index) for array in arrays]
