"""Runs a network in torch: on CUDA, and for checkpoints."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from rtv_fairseq.arrays import Floats, Ints
from rtv_fairseq.network.precision import fastest_dtype
from rtv_fairseq.network.stacks import Network


class TorchRunner:
    workers = 1

    def __init__(self, network: Network, exact: bool) -> None:
        """It works on a copy, so `network` may go on training."""
        self.network = copy.deepcopy(network).float().eval()
        self.config = network.config
        self._device = network.decoder.embed_tokens.weight.device
        self._dtype = torch.float32 if exact else fastest_dtype(self._device)
        self.batch_tokens = 32_768 if self._device.type == "cuda" else 3_072
        for module in self.network.modules():
            if isinstance(module, nn.Linear | nn.Embedding):
                module.to(self._dtype)  # once; autocast would do it at every step

    def _precision(self) -> torch.autocast:
        enabled = self._dtype == torch.bfloat16
        return torch.autocast(self._device.type, torch.bfloat16, enabled=enabled)

    def _tensors(self, arrays: Sequence[Any]) -> list[Tensor]:
        return [torch.from_numpy(array).to(self._device) for array in arrays]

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
        return torch.zeros(shape, dtype=self._dtype, device=self._device)

    def take(self, arrays: list[Tensor], rows: Ints) -> list[Tensor]:
        (index,) = self._tensors([rows])
        return [array.index_select(0, index) for array in arrays]
