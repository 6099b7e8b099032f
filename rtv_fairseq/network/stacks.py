"""The encoder and the decoder that both models are made of."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from rtv_fairseq.config import NetworkConfig
from rtv_fairseq.network.layers import (
    DecoderLayer,
    Dropout,
    EncoderLayer,
    Packing,
    Sinusoids,
    embedding,
)
from rtv_fairseq.terms.model_inputs import BARRED
from rtv_fairseq.text.vocabulary import PAD

Change = Callable[[Tensor], Tensor]


class Predictions(NamedTuple):
    """The decoder's states at the N scored positions, and what it should choose there."""

    features: Tensor
    target: Tensor
    term_logits: Tensor | None = None
    side_loss: Tensor | float = 0.0


def padding_bias(present: Tensor) -> Tensor:
    """(batch, keys) to (batch, 1, 1, keys)."""
    return (~present)[:, None, None] * BARRED


class _Stack(nn.Module):
    def __init__(self, config: NetworkConfig, vocabulary: int) -> None:
        super().__init__()
        self.scale = config.width**0.5
        self.embed_tokens = embedding(vocabulary, config.width)
        self.embed_positions = Sinusoids(config.width)
        self.dropout = Dropout(config.dropout)
        self.layer_norm = nn.LayerNorm(config.width) if config.normalize_before else nn.Identity()

    def _positions(self, positions: Tensor) -> Tensor:
        return self.embed_positions(positions)

    def embed(self, tokens: Tensor, positions: Tensor, *others: Tensor) -> Tensor:
        """`others` are further embeddings, on the scale of the tokens'."""
        return self.scale * sum(others, self.embed_tokens(tokens)) + self._positions(positions)

    def packing(self, present: Tensor) -> Packing:
        return Packing(present if self.training else None)


class Encoder(_Stack):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config, config.source_vocabulary)
        self.layers = nn.ModuleList(EncoderLayer(config) for _ in range(config.encoder_layers))

    def _positions(self, positions: Tensor) -> Tensor:
        """Look positions up in one row of sines, since none is larger than a row's length."""
        row = torch.arange(positions.shape[-1], device=positions.device)
        return nn.functional.embedding(positions, self.embed_positions(row))

    def forward(
        self, x: Tensor, bias: Tensor, packing: Packing, before: Sequence[Change] = ()
    ) -> Tensor:
        """Packed inputs to packed states. The changes `before` go at evenly spaced layers."""
        x = self.dropout(x)
        places = {i * len(self.layers) // len(before): change for i, change in enumerate(before)}
        for depth, layer in enumerate(self.layers):
            if depth in places:
                x = places[depth](x)
            x = layer(x, bias, packing)
        return self.layer_norm(x)


class Decoder(_Stack):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config, config.target_vocabulary)
        self.layers = nn.ModuleList(DecoderLayer(config) for _ in range(config.decoder_layers))

    def remember(self, states: Tensor, present: Tensor, packing: Packing) -> list[Tensor]:
        """A padding bias, then each layer's keys and values for the encoder's states."""
        memory = [padding_bias(present)]
        for layer in self.layers:
            assert isinstance(layer, DecoderLayer)
            memory += layer.encoder_attn.keys_values(states, packing)
        return memory

    def forward(
        self,
        x: Tensor,
        bias: Tensor,
        memory: Sequence[Tensor],
        past: Sequence[Tensor] = (),
        packing: Packing = Packing(),  # noqa: B008
    ) -> tuple[Tensor, list[Tensor]]:
        """The states, and the cache: each layer's keys and values, those of `past` first."""
        x = self.dropout(x)
        cache: list[Tensor] = []
        for i, layer in enumerate(self.layers):
            remembered = memory[2 * i + 1], memory[2 * i + 2]
            x, known = layer(x, bias, remembered, memory[0], past[2 * i : 2 * i + 2], packing)
            cache += known
        return self.layer_norm(x), cache


class TiedOutput(nn.Module):
    """The output layer. It is a module so that export can replace it like any linear layer."""

    def forward(self, features: Tensor, embeddings: Tensor) -> Tensor:
        return nn.functional.linear(features, embeddings)

    def select(self, pieces: Tensor, embeddings: Tensor) -> list[Tensor]:
        """The part of the layer for each sentence's own pieces (batch, count), padded."""
        padding = torch.where(pieces == PAD, -torch.inf, 0.0)
        return [nn.functional.embedding(pieces, embeddings), padding[:, None]]

    def selected_logits(self, features: Tensor, selected: Sequence[Tensor]) -> Tensor:
        keys, padding = selected
        return features @ keys.mT + padding


class Network(nn.Module):
    """`forward` scores whole targets for training; `start` and `step` decode with a cache."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        self.encoder = Encoder(config)
        self.decoder = Decoder(config)
        self.output = TiedOutput()

    def common_embeddings(self) -> Tensor:
        return self.decoder.embed_tokens.weight[: self.config.common_pieces]

    def piece_logits(self, features: Tensor) -> Tensor:
        return self.output(features, self.common_embeddings())

    def start(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """What stays the same at every step, each with one row a sentence."""
        raise NotImplementedError

    def step(
        self, inputs: Sequence[Tensor], encoder_output: Sequence[Tensor], past: Sequence[Tensor]
    ) -> tuple[list[Tensor], list[Tensor]]:
        """This step's logits, and the longer cache."""
        raise NotImplementedError
