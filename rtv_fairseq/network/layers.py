"""Transformer layers. Encoder weights are named as fairseq names them, so they can be copied."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from rtv_fairseq.config import RECOVERSAT, NetworkConfig

KeysValues = tuple[Tensor, Tensor]  # each (batch, key heads, length, head width)


def linear(inputs: int, outputs: int, gain: float = 1.0) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.xavier_uniform_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


def embedding(count: int, width: int, scale: float | None = None) -> nn.Embedding:
    table = nn.Embedding(count, width)
    nn.init.normal_(table.weight, std=width**-0.5 if scale is None else scale)
    return table


class Sinusoids(nn.Module):
    """fairseq's position embeddings, which count from 2, for positions of any size."""

    rates: Tensor
    phases: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        half = width // 2
        rates = torch.exp(torch.arange(half) * -(math.log(10_000) / (half - 1))).repeat(2)
        phases = 2 * rates + (torch.arange(width) >= half) * (math.pi / 2)
        self.register_buffer("rates", rates, persistent=False)
        self.register_buffer("phases", phases, persistent=False)

    def forward(self, positions: Tensor) -> Tensor:
        return torch.sin(positions[..., None] * self.rates + self.phases)


class Dropout(nn.Module):
    """On a CPU, draws one random byte an element: torch's own costs more than the layers do."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return x
        if not x.is_cpu:
            return functional.dropout(x, self.rate)
        dropped = min(round(self.rate * 256), 255)
        words = torch.empty(x.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        kept = words.view(torch.uint8)[: x.numel()].view(x.shape) >= dropped
        return x * kept.to(x.dtype).mul_(256 / (256 - dropped))


class Packing:
    """Moves between (batch, length, width) and the rows that are not padding.

    Without `present` it changes nothing: batches for decoding are sorted and have little padding.
    """

    def __init__(self, present: Tensor | None = None) -> None:
        self.present = present
        if present is not None:
            self.rows = present.flatten().nonzero()[:, 0]
            self.slots = (present.flatten().cumsum(0) - 1).clamp(min=0)

    def pack(self, x: Tensor) -> Tensor:
        return x if self.present is None else x.flatten(0, 1).index_select(0, self.rows)

    def unpack(self, x: Tensor) -> Tensor:
        if self.present is None:
            return x
        return x.index_select(0, self.slots).unflatten(0, self.present.shape)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    bias = bias.to(queries.dtype)
    # At the length of a sentence, plain products beat the CPU's fused bf16 kernel. They also
    # export to a third as many nodes.
    if queries.is_cpu and (queries.dtype == torch.bfloat16 or torch.compiler.is_exporting()):
        scores = queries @ keys.contiguous().mT * queries.shape[-1] ** -0.5 + bias
        return scores.softmax(-1) @ values
    return functional.scaled_dot_product_attention(queries, keys, values, bias)


class Attention(nn.Module):
    """With fewer key heads than heads, each serves a group of them and the cache is smaller.

    A group's heads attend as further queries of their key head.
    """

    def __init__(self, width: int, heads: int, key_heads: int) -> None:
        super().__init__()
        self.heads, self.key_heads, self.head_width = heads, key_heads, width // heads
        self.q_proj = linear(width, width, 2**-0.5)
        self.k_proj = linear(width, key_heads * self.head_width, 2**-0.5)
        self.v_proj = linear(width, key_heads * self.head_width, 2**-0.5)
        self.out_proj = linear(width, width)

    def _split(self, x: Tensor) -> Tensor:
        """(batch, length, heads * head width) to (batch, key heads, length * group, head width)."""
        if self.key_heads > 1:
            x = x.flatten(1, -2).unflatten(2, (self.key_heads, -1)).transpose(1, 2)
        return x.reshape(x.shape[0], self.key_heads, -1, self.head_width)

    def _join(self, x: Tensor) -> Tensor:
        width = self.heads * self.head_width
        if self.key_heads > 1:
            x = x.reshape(x.shape[0], self.key_heads, -1, width // self.key_heads).transpose(1, 2)
        return x.reshape(x.shape[0], -1, width)

    def _grouped(self, bias: Tensor) -> Tensor:
        if self.key_heads == self.heads or bias.shape[1] == bias.shape[2] == 1:
            return bias
        if bias.shape[1:3] == (self.heads, 1):  # the same, in fewer exported nodes
            return bias.reshape(bias.shape[0], self.key_heads, -1, bias.shape[3])
        by_head = bias.expand(-1, self.heads, -1, -1).unflatten(1, (self.key_heads, -1))
        return by_head.transpose(2, 3).flatten(2, 3)

    def keys_values(self, x: Tensor, packing: Packing) -> KeysValues:
        keys, values = (packing.unpack(project(x)) for project in (self.k_proj, self.v_proj))
        return self._split(keys), self._split(values)

    def forward(self, x: Tensor, known: KeysValues, bias: Tensor, packing: Packing) -> Tensor:
        """`bias` is (batch or 1, heads or 1, queries, keys), or (batch, 1, 1, keys)."""
        queries = self._split(packing.unpack(self.q_proj(x)))
        mixed = self._join(attend(queries, *known, self._grouped(bias)))
        return self.out_proj(packing.pack(mixed))


class _Layer(nn.Module):
    def __init__(self, config: NetworkConfig, key_heads: int) -> None:
        super().__init__()
        self.normalize_before = config.normalize_before
        self.dropout = Dropout(config.dropout)
        self.self_attn = Attention(config.width, config.heads, key_heads)
        self.self_attn_layer_norm = nn.LayerNorm(config.width)
        self.fc1 = linear(config.width, config.feed_forward)
        self.activation: nn.Module = nn.ReLU()
        self.fc2 = linear(config.feed_forward, config.width)
        self.final_layer_norm = nn.LayerNorm(config.width)

    def _enter(self, x: Tensor, norm: nn.LayerNorm) -> Tensor:
        return norm(x) if self.normalize_before else x

    def _leave(self, x: Tensor, change: Tensor, norm: nn.LayerNorm) -> Tensor:
        x = x + self.dropout(change)
        return x if self.normalize_before else norm(x)

    def _feed_forward(self, x: Tensor) -> Tensor:
        hidden = self.activation(self.fc1(self._enter(x, self.final_layer_norm)))
        return self._leave(x, self.fc2(hidden), self.final_layer_norm)


class EncoderLayer(_Layer):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config, config.heads)

    def forward(self, x: Tensor, bias: Tensor, packing: Packing) -> Tensor:
        entered = self._enter(x, self.self_attn_layer_norm)
        known = self.self_attn.keys_values(entered, packing)
        change = self.self_attn(entered, known, bias, packing)
        return self._feed_forward(self._leave(x, change, self.self_attn_layer_norm))


class DecoderLayer(_Layer):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config, config.decoder_key_heads)
        self.queries_a_step = config.segments if config.kind == RECOVERSAT else 1
        self.encoder_attn = Attention(config.width, config.heads, config.decoder_key_heads)
        self.encoder_attn_layer_norm = nn.LayerNorm(config.width)

    def forward(
        self,
        x: Tensor,
        bias: Tensor,
        memory: KeysValues,
        memory_bias: Tensor,
        past: Sequence[Tensor],
        packing: Packing,
    ) -> tuple[Tensor, KeysValues]:
        """With a `past`, x is (sentences, beam, width): a beam shares its sentence's memory."""
        entered = self._enter(x, self.self_attn_layer_norm)
        if past:  # with four axes, as the cache has, keys and values need no reshaping
            entered = entered.reshape(-1, 1, self.queries_a_step, x.shape[-1])
        keys, values = self.self_attn.keys_values(entered, packing)
        if past:
            keys, values = torch.cat([past[0], keys], 2), torch.cat([past[1], values], 2)
        change = self.self_attn(entered, (keys, values), bias, packing).view_as(x)
        x = self._leave(x, change, self.self_attn_layer_norm)

        entered = self._enter(x, self.encoder_attn_layer_norm)
        change = self.encoder_attn(entered, memory, memory_bias, packing)
        x = self._leave(x, change, self.encoder_attn_layer_norm)
        return self._feed_forward(x), (keys, values)
