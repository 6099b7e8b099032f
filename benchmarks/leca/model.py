"""A stock Transformer that reads its terms after the source, and can copy from them.

As in the authors' system, each term has a segment embedding, term positions start past those of
any source, and a gate mixes the vocabulary's distribution with the last layer's attention. Their
vocabulary is shared and ours is not, so terms are embedded as target pieces, and the copy
distribution is the attention renormalised over those pieces.
"""

import random
from collections.abc import Sequence
from typing import Any

import torch
from fairseq.models import register_model, register_model_architecture
from fairseq.models.transformer import (
    TransformerDecoder,
    TransformerEncoder,
    TransformerModel,
    base_architecture,
)
from torch import Tensor, nn

from rtv_fairseq.arrays import padded
from rtv_fairseq.network.layers import Packing, attend
from rtv_fairseq.network.stacks import padding_bias
from rtv_fairseq.terms.sampling import TermSampler
from rtv_fairseq.text.vocabulary import EOS, PAD, UNK
from rtv_fairseq.text.words import uses_spaces
from rtv_fairseq.training.examples import Example
from rtv_fairseq.training.loss import LogProbabilities, vocabulary_scores

_SEGMENTS = 64
_FIRST_TERM_POSITION = 512
_TINY = 1e-9


def append_terms(source: Sequence[int], terms: Sequence[Sequence[int]], offset: int) -> list[int]:
    """Target ids follow the source, raised by `offset`; the target's EOS separates terms."""
    return [*source, *(offset + piece for term in terms for piece in (EOS, *term))]


class LecaBatcher:
    def __init__(self, sampler: TermSampler, offset: int) -> None:
        self.sampler = sampler
        self.offset = offset

    def __call__(self, examples: list[Example]) -> dict[str, Tensor]:
        rows = []
        for source, target, seed in examples:
            terms = self.sampler.sample(target, random.Random(seed))
            rows.append(append_terms([*source, EOS], [t.pieces for t in terms], self.offset))
        return {"src_tokens": torch.from_numpy(padded(rows, PAD))}


class LecaEncoder(TransformerEncoder):
    def __init__(self, args: Any, dictionary: Any, embed_tokens: nn.Embedding) -> None:
        super().__init__(args, dictionary, embed_tokens)
        self.embed_segments = nn.Embedding(_SEGMENTS, embed_tokens.embedding_dim)
        nn.init.normal_(self.embed_segments.weight, std=0.5)
        table = self.embed_positions.get_embedding(
            2 * _FIRST_TERM_POSITION, embed_tokens.embedding_dim
        )
        self.register_buffer("positions", table, persistent=False)

    def forward_embedding(self, src_tokens: Tensor, _: Any = None) -> tuple[Tensor, Tensor]:
        offset = self.embed_tokens.num_embeddings
        in_term = src_tokens >= offset
        tokens = torch.where(
            in_term[..., None],
            self.embed_terms((src_tokens - offset).clamp(min=0)),
            self.embed_tokens(src_tokens.clamp(max=offset - 1)),
        )
        in_source = ~in_term & (src_tokens != PAD)
        positions = torch.where(in_term, _FIRST_TERM_POSITION + in_term.cumsum(1), 0)
        positions = (positions + in_source.cumsum(1) * in_source).clamp(max=len(self.positions) - 1)
        segments = ((src_tokens == offset + EOS).cumsum(1)).clamp(max=_SEGMENTS - 1)
        x = self.embed_scale * tokens + self.positions[positions] + self.embed_segments(segments)
        return self.dropout_module(x), tokens

    def _without_padding(self, src_tokens: Tensor) -> dict[str, list[Tensor]]:
        """The same pre-norm layers on real tokens alone: terms make half of a batch padding."""
        present = src_tokens != PAD
        packing = Packing(present)
        x = packing.pack(self.forward_embedding(src_tokens)[0])
        for layer in self.layers:
            attention, entered = layer.self_attn, layer.self_attn_layer_norm(x)
            heads = (
                packing.unpack(project(entered))
                .unflatten(2, (attention.num_heads, -1))
                .transpose(1, 2)
                for project in (attention.q_proj, attention.k_proj, attention.v_proj)
            )
            mixed = attend(*heads, padding_bias(present)).transpose(1, 2).flatten(2)
            x = x + self.dropout_module(attention.out_proj(packing.pack(mixed)))
            x = x + self.dropout_module(layer.fc2(layer.fc1(layer.final_layer_norm(x)).relu()))
        states = packing.unpack(self.layer_norm(x)).transpose(0, 1)
        return {"encoder_out": [states], "encoder_padding_mask": [~present]}

    def forward(self, src_tokens: Tensor, *args: Any, **kwargs: Any) -> dict[str, list[Tensor]]:
        if self.training and self.layer_norm is not None:
            output = self._without_padding(src_tokens)
        else:
            output = super().forward(src_tokens, *args, **kwargs)
        output["src_tokens"] = [src_tokens - self.embed_tokens.num_embeddings]
        return output


class LecaDecoder(TransformerDecoder):
    def __init__(self, args: Any, dictionary: Any, embed_tokens: nn.Embedding) -> None:
        super().__init__(args, dictionary, embed_tokens)
        self.gate = nn.Linear(2 * embed_tokens.embedding_dim, 1)

    def extract_features(
        self, prev_output_tokens: Tensor, encoder_out: Any, *args: Any, **kwargs: Any
    ) -> tuple[Tensor, dict[str, Any]]:
        features, extra = super().extract_features(prev_output_tokens, encoder_out, *args, **kwargs)
        attention = extra["attn"][0].float()  # (batch, target, input)
        pieces = encoder_out["src_tokens"][0]  # (batch, input), negative in the source
        copyable = pieces >= UNK
        context = attention @ encoder_out["encoder_out"][0].transpose(0, 1)
        gate = self.gate(torch.cat([context, features], -1)).float().sigmoid()
        gate = gate * copyable.any(1)[:, None, None]
        copying = (attention + _TINY) * copyable[:, None]
        extra["copied"] = gate * copying / copying.sum(-1, keepdim=True).clamp(min=_TINY)
        extra["generated"] = 1 - gate + _TINY
        extra["pieces"] = pieces.clamp(min=0)
        return features, extra


@register_model("leca")
class LecaModel(TransformerModel):
    @classmethod
    def build_model(cls, args: Any, task: Any) -> "LecaModel":
        model = super().build_model(args, task)
        model.encoder.embed_terms = model.decoder.embed_tokens
        sampler = TermSampler(task.assets.target, uses_spaces(task.assets.target_lang))
        model.batcher = LecaBatcher(sampler, len(task.source_dictionary))
        return model

    @classmethod
    def build_encoder(cls, args: Any, dictionary: Any, embed_tokens: nn.Embedding) -> LecaEncoder:
        return LecaEncoder(args, dictionary, embed_tokens)

    @classmethod
    def build_decoder(cls, args: Any, dictionary: Any, embed_tokens: nn.Embedding) -> LecaDecoder:
        return LecaDecoder(args, dictionary, embed_tokens)

    def get_normalized_probs(self, net_output: Any, log_probs: bool, sample: Any = None) -> Tensor:
        logits, extra = net_output
        copied = extra["copied"]
        probs = logits.float().softmax(-1) * extra["generated"]
        probs.scatter_add_(2, extra["pieces"][:, None].expand_as(copied), copied)
        return probs.log() if log_probs else probs

    def log_probabilities(self, net_output: Any, sample: dict[str, Any]) -> LogProbabilities:
        """The mixture for the right piece. Smoothing acts on the vocabulary's distribution."""
        (features, extra), target = net_output, sample["target"]
        scored = target != PAD
        weight = self.decoder.output_projection.weight
        gold, mean, normalizer = vocabulary_scores(features[scored], weight, target[scored])
        copied = (extra["copied"] * (extra["pieces"][:, None] == target[..., None])).sum(-1)
        generated = extra["generated"][..., 0][scored].log() + gold - normalizer
        mixed = torch.logaddexp(generated, (copied[scored] + _TINY**2).log())
        return LogProbabilities(mixed, mean - normalizer)


register_model_architecture("leca", "leca")(base_architecture)
