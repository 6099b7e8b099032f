"""`--arch rtv_transformer`, `rtv_transformer_small` and `rtv_transformer_tiny`."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict, fields
from typing import Any

from fairseq.models import register_model

from rtv_fairseq.assets import Assets
from rtv_fairseq.config import RTV_TRANSFORMER, SearchSettings
from rtv_fairseq.models.base import RestrictedModel, network_config, register_sizes
from rtv_fairseq.network.pointer import Pointer
from rtv_fairseq.network.stacks import Predictions
from rtv_fairseq.terms.sampling import NO_TERMS
from rtv_fairseq.training.pointer_batches import PointerBatcher


@register_model(RTV_TRANSFORMER)
class RtvTransformerModel(RestrictedModel):
    def __init__(self, args: Namespace, assets: Assets) -> None:
        super().__init__(Pointer(network_config(RTV_TRANSFORMER, args, assets)), assets)
        self.batcher = PointerBatcher(assets, getattr(args, "no_terms_share", NO_TERMS))
        defaults = asdict(SearchSettings())  # an earlier release's checkpoint lacks some
        self.search = SearchSettings(**{k: getattr(args, k, v) for k, v in defaults.items()})

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        super().add_args(parser)
        about = "the share of training sentences for which no terms are sampled"
        parser.add_argument("--no-terms-share", type=float, help=about)
        for field in fields(SearchSettings):
            flag = "--" + field.name.replace("_", "-")
            parser.add_argument(flag, type=float, help="a search setting; `rtv tune` fits it")

    def forward(self, arguments: dict[str, Any], **_: Any) -> Predictions:
        return self.network(**arguments)


register_sizes(
    RTV_TRANSFORMER, encoder_normalize_before=True, decoder_key_heads=1, **asdict(SearchSettings())
)
