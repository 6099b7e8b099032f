"""The term-aware network: it reads the terms beside the source, and points at one to place it."""

import functools
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from rtv_fairseq.config import NetworkConfig
from rtv_fairseq.network.layers import Packing, embedding, linear
from rtv_fairseq.network.stacks import Network, Predictions, padding_bias
from rtv_fairseq.terms.model_inputs import (
    BARRED,
    PROGRESS_LEVELS,
    ROLES,
    DecoderInputs,
    EncoderInputs,
)
from rtv_fairseq.text.vocabulary import PAD

# Fixed attention biases, which save a short training the time of finding them. Encoder heads take
# these rows in turn: slope to the left, slope to the right, cost of leaving one's own source or
# term, and gain for an alignment link.
_ENCODER_PRIORS = (
    (0.4, 1.0, 4.0, 0.0),
    (1.0, 0.4, 4.0, 0.0),
    (0.1, 0.1, 3.0, 6.0),
    (0.0, 0.0, 0.0, 0.0),
)
_DECODER_SLOPES = (0.7, 0.25, 0.05, 0.0)
_ORDER_WEIGHT, _FORM_WEIGHT = 0.25, 0.5


class Pointer(Network):
    priors: Tensor
    slopes: Tensor

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config)
        width = config.width
        self.embed_roles = embedding(ROLES, width)
        self.embed_progress = embedding(PROGRESS_LEVELS, width, scale=0.0)
        self.along_links = nn.ModuleList([linear(width, width), linear(width, width, gain=0.0)])
        self.term_key = linear(width, width, gain=0.5)
        self.term_placed = linear(width, width, gain=0.5)
        self.term_pending = linear(width, width, gain=0.3)
        self.spacing = embedding(2, width)  # a term after a space, and joined to what is before

        turns = torch.arange(config.heads) % len(_ENCODER_PRIORS)
        self.register_buffer("priors", torch.tensor(_ENCODER_PRIORS)[turns], persistent=False)
        self.register_buffer("slopes", torch.tensor(_DECODER_SLOPES)[turns], persistent=False)

    def _encoder_bias(self, owners: Tensor, links: Tensor, present: Tensor) -> Tensor:
        """(batch, heads, length, length)."""
        index = torch.arange(owners.shape[1], device=owners.device)
        distance = (index - index[:, None]).float()
        left, right, leaving, linked = self.priors.T[:, :, None, None]
        near = torch.minimum(left * distance, -right * distance) + leaving
        # No link stays within one owner, so this sum does for a `where`, which is slow.
        same = (owners[:, :, None] == owners[:, None, :]).float()[:, None]
        return same * near + linked * links.sqrt()[:, None] + (padding_bias(present) - leaving)

    def _follow_links(self, layer: nn.Module, links: Tensor, packing: Packing, x: Tensor) -> Tensor:
        """Terms take in the source that they align to, and the source takes in its terms."""
        normal = packing.unpack(functional.layer_norm(x, (self.config.width,)))
        change: Tensor = layer(packing.pack(links @ normal))
        return x + change

    def _mean_embedding(self, pieces: Tensor, shares: Tensor) -> Tensor:
        table = self.decoder.embed_tokens.weight
        if self.training:  # the same sum, with no tensor of all the rows to go back through
            return functional.embedding_bag(pieces, table, mode="sum", per_sample_weights=shares)
        return (shares[..., None, :] @ functional.embedding(pieces, table)).squeeze(-2)

    def start(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """With `common_pieces`, the last input is each sentence's rare pieces (batch, count)."""
        shortlisted = self.config.common_pieces is not None
        given = EncoderInputs(*inputs[: len(inputs) - shortlisted])
        present = given.tokens != PAD
        packing = self.encoder.packing(present)
        pack, target_table = packing.pack, self.decoder.embed_tokens

        translations = self._mean_embedding(pack(given.translations), pack(given.shares))
        roles = self.embed_roles(pack(given.roles))
        x = self.encoder.embed(pack(given.tokens), pack(given.positions), translations, roles)
        following = [
            functools.partial(self._follow_links, layer, given.links, packing)
            for layer in self.along_links
        ]
        bias = self._encoder_bias(given.owners, given.links, present)
        states = self.encoder(x, bias, packing, following)

        terms = given.pooling @ packing.unpack(states)  # (batch, terms, width)
        # A term's key starts from its first piece, to gain from what the decoder knows of words.
        keys = self.term_key(terms) / self.encoder.scale + target_table(given.first_pieces)
        keys = (keys[:, :, None] + self.spacing.weight).flatten(1, 2)
        term_inputs = torch.cat([self.term_placed(terms), self.term_pending(terms)], 1)
        rare = self.output.select(inputs[-1], target_table.weight) if shortlisted else []
        return [keys, term_inputs, *self.decoder.remember(states, present, packing), *rare]

    def _embed(self, given: DecoderInputs[Tensor], term_inputs: Tensor) -> Tensor:
        x = self.decoder.embed(given.tokens, given.positions, self.embed_progress(given.progress))
        return x + given.term_mix @ term_inputs

    def _decoder_bias(self, origins: Tensor, times: Tensor) -> Tensor:
        """(batch, heads, steps, steps). A side step sees those up to its origin, and its own."""
        index = torch.arange(times.shape[1], device=times.device)
        related = (index <= origins[..., None]) | (origins[:, None] == origins[..., None])
        unseen = ~(related & (index <= index[:, None]))
        distance = (times[:, None] - times[..., None])[:, None]
        return torch.where(unseen[:, None], BARRED, self.slopes[:, None, None] * distance)

    def forward(
        self,
        encoder_inputs: Sequence[Tensor],
        decoder_inputs: Sequence[Tensor],
        available: Tensor,
        target: Tensor,
        next_terms: Tensor,
        spelt: Tensor,
        origins: Tensor,
        times: Tensor,
    ) -> Predictions:
        """`available` (batch, steps, terms) marks the terms that each step may place.

        In `target` (batch, steps), term t is `vocabulary + 2 * t`, plus 1 if it is joined.
        `next_terms` is the term that will be placed next, or -1. `spelt` is the next piece of a
        term's form, in the step that places the term and in the side steps that spell it.
        """
        keys, term_inputs, *memory = self.start(encoder_inputs)
        scored, spelling = target != PAD, spelt != PAD
        packing = Packing(scored | spelling)
        x = packing.pack(self._embed(DecoderInputs(*decoder_inputs), term_inputs))
        states, _ = self.decoder(x, self._decoder_bias(origins, times), memory, packing=packing)
        features = states[packing.pack(scored)]
        term_logits = (packing.unpack(states) @ keys.mT)[scored]
        barred = ~available[scored].repeat_interleave(2, -1)
        term_logits = term_logits.float().masked_fill(barred, BARRED)
        # Naming the next term at every step teaches the order faster than placing it does alone.
        by_term = term_logits.unflatten(1, (-1, 2)).logsumexp(2)
        order = functional.cross_entropy(
            by_term, next_terms[scored], ignore_index=-1, reduction="sum"
        )
        form_logits = self.piece_logits(states[packing.pack(spelling)]).float()
        forms = functional.cross_entropy(form_logits, spelt[spelling], reduction="sum")
        side_loss = _ORDER_WEIGHT * order + _FORM_WEIGHT * forms
        return Predictions(features, target[scored], term_logits, side_loss)

    def step(
        self, inputs: Sequence[Tensor], encoder_output: Sequence[Tensor], past: Sequence[Tensor]
    ) -> tuple[list[Tensor], list[Tensor]]:
        """Logits (batch, beam, ...) for the common pieces and then the rare, and for the terms."""
        keys, term_inputs, *memory = encoder_output[: 3 + len(past)]
        x = self._embed(DecoderInputs(*inputs), term_inputs)
        distance = torch.arange(-past[0].shape[2], 1, device=x.device)
        bias = self.slopes[None, :, None, None] * distance
        features, cache = self.decoder(x, bias, memory, past)
        pieces = self.piece_logits(features)
        if rare := encoder_output[3 + len(past) :]:
            pieces = torch.cat([pieces, self.output.selected_logits(features, rare)], -1)
        return [pieces, features @ keys.mT], cache
