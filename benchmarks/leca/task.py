"""Feeds `fairseq-interactive --constraints` to LeCA's encoder as well as to fairseq's search."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from fairseq.tasks import register_task
from fairseq.token_generation_constraints import unpack_constraints
from torch import Tensor

from rtv_fairseq.arrays import padded
from rtv_fairseq.tasks.config import RestrictedTranslationConfig
from rtv_fairseq.tasks.dictionary import TextCodec
from rtv_fairseq.tasks.restricted_translation import RestrictedTranslationTask
from rtv_fairseq.text.vocabulary import PAD

from .model import append_terms


class _PieceCodec(TextCodec):
    """fairseq's search can only force pieces that the model has."""

    def encode(self, text: str) -> str:
        return " ".join(self._dictionary[number] for number in self.piece_ids(text))


@dataclass
class LecaConfig(RestrictedTranslationConfig):
    plain_search: bool = field(
        default=False, metadata={"help": "give the terms to the encoder alone, not to the search"}
    )


@register_task("leca", dataclass=LecaConfig)
class LecaTask(RestrictedTranslationTask):
    def places_terms(self, model: Any) -> bool:
        """The rival's search is fairseq's own."""
        return False

    def build_generator(self, models: Sequence[Any], args: Any, **kwargs: Any) -> Any:
        if self.cfg.plain_search:
            args = Namespace(**{**args, "constraints": None})
        return super().build_generator(models, args, **kwargs)

    def build_bpe(self, args: Any) -> TextCodec:
        return _PieceCodec(self.assets.target, self.target_dictionary)

    def inference_step(
        self,
        generator: Any,
        models: Sequence[Any],
        sample: dict[str, Any],
        prefix_tokens: Tensor | None = None,
        constraints: Tensor | None = None,
    ) -> Any:
        if constraints is not None:
            sources, offset = sample["net_input"]["src_tokens"], len(self.source_dictionary)
            rows = [
                append_terms(
                    source[source != PAD].tolist(),
                    [term.tolist() for term in unpack_constraints(packed)],
                    offset,
                )
                for source, packed in zip(sources, constraints, strict=True)
            ]
            tokens = torch.from_numpy(padded(rows, PAD)).to(sources.device)
            sample = {"net_input": {"src_tokens": tokens, "src_lengths": (tokens != PAD).sum(1)}}
        tracked = None if self.cfg.plain_search else constraints
        return super().inference_step(generator, models, sample, prefix_tokens, tracked)
