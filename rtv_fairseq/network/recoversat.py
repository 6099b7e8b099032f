"""RecoverSAT (Ran et al. 2020): K segments written at once, each from left to right."""

from collections.abc import Sequence

import torch
from torch import Tensor

from rtv_fairseq.config import NetworkConfig
from rtv_fairseq.network.layers import embedding
from rtv_fairseq.network.stacks import Network, Predictions, padding_bias
from rtv_fairseq.terms.model_inputs import BARRED
from rtv_fairseq.text.vocabulary import PAD


class RecoverSat(Network):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config)
        self.embed_segments = embedding(config.segments, config.width)

    def _embed(self, tokens: Tensor, steps: Tensor, segments: Tensor) -> Tensor:
        return self.decoder.embed(tokens, steps, self.embed_segments(segments))

    def start(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        (source,) = inputs  # (batch, length), padded on the right
        present = source != PAD
        packing = self.encoder.packing(present)
        positions = present.cumsum(1) - 1
        x = self.encoder.embed(packing.pack(source), packing.pack(positions))
        states = self.encoder(x, padding_bias(present), packing)
        return self.decoder.remember(states, present, packing)

    def forward(
        self, source: Tensor, tokens: Tensor, steps: Tensor, segments: Tensor, target: Tensor
    ) -> Predictions:
        """All but `source` are (batch, length): a sentence's segments, end to end."""
        present = tokens != PAD
        visible = (steps[:, None, :] <= steps[:, :, None]) & present[:, None, :]
        packing = self.decoder.packing(present)
        x = self._embed(packing.pack(tokens), packing.pack(steps), packing.pack(segments))
        memory = self.start([source])
        features, _ = self.decoder(x, ~visible[:, None] * BARRED, memory, packing=packing)
        target = packing.pack(target)
        return Predictions(features[target != PAD], target[target != PAD])

    def step(
        self, inputs: Sequence[Tensor], encoder_output: Sequence[Tensor], past: Sequence[Tensor]
    ) -> tuple[list[Tensor], list[Tensor]]:
        """Logits for the segments that `choosing` lists, as indices into (batch * K).

        `tokens` and `steps` are (batch, K). `written` (batch, steps so far * K) marks the cache
        entries, this step's included, that belong to a segment that had not ended.
        """
        tokens, steps, written, choosing = inputs
        x = self._embed(tokens, steps, torch.arange(self.config.segments, device=tokens.device))
        features, cache = self.decoder(x, padding_bias(written), encoder_output, past)
        return [self.piece_logits(features.flatten(0, 1).index_select(0, choosing))], cache
