"""What both models share: their flags, their sizes and their loss."""

import zlib
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from typing import Any

import torch
from fairseq.models import BaseFairseqModel, register_model_architecture

from rtv_fairseq.assets import Assets
from rtv_fairseq.config import NetworkConfig, SearchSettings
from rtv_fairseq.engines.engine import Engine
from rtv_fairseq.engines.own import own_engine
from rtv_fairseq.errors import RtvError
from rtv_fairseq.network.stacks import Network, Predictions
from rtv_fairseq.runtime.torch_runner import TorchRunner
from rtv_fairseq.tasks.hub import HubInterface
from rtv_fairseq.text.files import PathLike
from rtv_fairseq.training.loss import LogProbabilities, log_probabilities

_PAPER = {
    "encoder_embed_dim": 512,
    "encoder_ffn_embed_dim": 512,
    "encoder_attention_heads": 8,
    "encoder_layers": 6,
    "decoder_layers": 6,
    "encoder_normalize_before": False,
    "dropout": 0.1,
}
_SMALL = {
    "encoder_embed_dim": 256,
    "encoder_ffn_embed_dim": 1024,
    "encoder_attention_heads": 4,
    "encoder_layers": 4,
    "decoder_layers": 2,
    "encoder_normalize_before": True,
    "dropout": 0.1,
}
_TINY = {
    **_SMALL,
    "encoder_embed_dim": 64,
    "encoder_ffn_embed_dim": 128,
    "encoder_layers": 2,
    "dropout": 0.0,
}


def register_sizes(name: str, **own_defaults: Any) -> None:
    """Register `name`, `name_small` and `name_tiny`."""

    def filling(defaults: Mapping[str, Any]) -> Callable[[Namespace], None]:
        def fill(args: Namespace) -> None:
            for key, value in defaults.items():
                if getattr(args, key, None) is None:
                    setattr(args, key, value)

        return fill

    for suffix, size in (("", _PAPER), ("_small", _SMALL), ("_tiny", _TINY)):
        register_model_architecture(name, name + suffix)(filling({**size, **own_defaults}))


def network_config(kind: str, args: Namespace, assets: Assets) -> NetworkConfig:
    heads = args.encoder_attention_heads
    config = NetworkConfig(
        kind=kind,
        source_vocabulary=len(assets.source),
        target_vocabulary=len(assets.target),
        width=args.encoder_embed_dim,
        feed_forward=args.encoder_ffn_embed_dim,
        heads=heads,
        encoder_layers=args.encoder_layers,
        decoder_layers=args.decoder_layers,
        decoder_key_heads=getattr(args, "decoder_key_heads", None) or heads,
        normalize_before=args.encoder_normalize_before,
        dropout=args.dropout,
        segments=getattr(args, "num_segments", 1),
    )
    if config.segments < 1:
        raise RtvError(f"--num-segments must be at least 1, not {config.segments}.")
    if config.width % (2 * heads) or heads % config.decoder_key_heads:
        raise RtvError(
            f"--encoder-embed-dim ({config.width}) must be an even multiple of "
            f"--encoder-attention-heads ({heads}), and that a multiple of "
            f"--decoder-key-heads ({config.decoder_key_heads})."
        )
    return config


class RestrictedModel(BaseFairseqModel):
    """A network, with a `batcher` that turns examples into the arguments of `forward`."""

    def __init__(self, network: Network, assets: Assets) -> None:
        super().__init__()
        self.network = network
        self.search = SearchSettings()
        self._data = assets.folder
        self.register_buffer("vocabulary_checksum", self.checksum_of(assets))

    @staticmethod
    def checksum_of(assets: Assets) -> torch.Tensor:
        pieces = "\n".join([*assets.source.pieces, *assets.target.pieces])
        return torch.tensor(zlib.crc32(pieces.encode()))

    def upgrade_state_dict_named(self, state_dict: dict[str, Any], name: str) -> None:
        # Vocabularies of one size would load, and give nonsense.
        own = self.vocabulary_checksum.item()
        if state_dict.get("vocabulary_checksum", own) != own:
            raise RtvError(
                f"The model was trained with other vocabularies than those of {self._data}. "
                "Use its own data folder, or one made from that with `rtv prepare --reuse`."
            )

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        # The Transformer's flags. Those named for the encoder hold for the decoder too.
        add = parser.add_argument
        add("--encoder-embed-dim", type=int, help="width of the encoder and the decoder")
        add("--encoder-ffn-embed-dim", type=int, help="width of all feed-forward layers")
        add("--encoder-attention-heads", type=int, help="heads of all attention layers")
        add("--encoder-normalize-before", action="store_true", help="pre-norm, in all layers")
        add("--encoder-layers", type=int)
        add("--decoder-layers", type=int)
        add("--decoder-key-heads", type=int, help="key and value heads, shared by groups of heads")
        add("--dropout", type=float)

    @classmethod
    def build_model(cls, args: Any, task: Any) -> "RestrictedModel":
        if not hasattr(task, "assets"):
            raise RtvError(f"{args.arch} needs --task restricted_translation.")
        return cls(args, task.assets)  # each subclass is made from its flags

    @classmethod
    def from_pretrained(
        cls,
        model_name_or_path: PathLike,
        checkpoint_file: str = "checkpoint_last.pt",
        data_name_or_path: PathLike = ".",
        **overrides: Any,
    ) -> HubInterface:
        """As in fairseq, a relative `data_name_or_path` that starts with "." is in the folder."""
        return HubInterface.load(model_name_or_path, checkpoint_file, data_name_or_path, overrides)

    def engine(self, assets: Assets, exact: bool) -> Engine:
        return own_engine(TorchRunner(self.network, exact), assets, self.search)

    def log_probabilities(self, output: Predictions, sample: dict[str, Any]) -> LogProbabilities:
        weight = self.network.decoder.embed_tokens.weight
        scores = log_probabilities(output.features, weight, output.target, output.term_logits)
        return scores._replace(side_loss=output.side_loss if self.training else 0.0)
