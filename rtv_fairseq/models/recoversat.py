"""`--arch recoversat`, `recoversat_small` and `recoversat_tiny`."""

import logging
from argparse import ArgumentParser, Namespace
from typing import Any

from fairseq.models import register_model
from torch.nn.functional import interpolate

from rtv_fairseq.assets import Assets
from rtv_fairseq.config import RECOVERSAT
from rtv_fairseq.errors import RtvError
from rtv_fairseq.models.base import RestrictedModel, network_config, register_sizes
from rtv_fairseq.network.recoversat import RecoverSat
from rtv_fairseq.network.stacks import Predictions
from rtv_fairseq.tasks.checkpoints import read_checkpoint, size_difference
from rtv_fairseq.terms.segments import training_segments
from rtv_fairseq.text.vocabulary import SPACE
from rtv_fairseq.text.words import uses_spaces
from rtv_fairseq.training.examples import Example
from rtv_fairseq.training.segment_batches import segment_batch

logger = logging.getLogger(__name__)

_SEGMENT_TABLE = "network.embed_segments.weight"
_UNPLANNED_UPDATES = 100_000  # for a run with neither --max-update nor --max-epoch


class _Examples:
    """Not a list, so that fairseq does not look through it for tensors."""

    def __init__(self, examples: list[Example]) -> None:
        self.examples = examples


@register_model(RECOVERSAT)
class RecoverSatModel(RestrictedModel):
    def __init__(self, args: Namespace, assets: Assets) -> None:
        super().__init__(RecoverSat(network_config(RECOVERSAT, args, assets)), assets)
        spaced = uses_spaces(assets.target_lang)
        self._opens_word = [p.startswith(SPACE) or not spaced for p in assets.target.pieces]
        self._anneal_updates: int | None = getattr(args, "anneal_updates", None)
        self._encoder_checkpoint: str | None = getattr(args, "encoder_checkpoint", None)
        self._random_share = 1.0

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        super().add_args(parser)
        add = parser.add_argument
        add("--num-segments", type=int, help="K, the number of segments (default: 10)")
        add("--encoder-checkpoint", help="a stock Transformer to copy the encoder from")
        add(
            "--anneal-updates",
            type=int,
            help="updates over which random cuts give way to even ones (default: all of training)",
        )

    def upgrade_state_dict_named(self, state_dict: dict[str, Any], name: str) -> None:
        super().upgrade_state_dict_named(state_dict, name)
        # To go on from another K, each segment starts as the one at its place in the sentence.
        table, count = state_dict.get(_SEGMENT_TABLE), self.network.config.segments
        if table is not None and len(table) != count:
            stretched = interpolate(table.float().T[None], count, mode="linear", align_corners=True)
            state_dict[_SEGMENT_TABLE] = stretched[0].T

    def copy_encoder(self, path: str) -> None:
        checkpoint, config = read_checkpoint(path), self.network.config
        given = {
            name.removeprefix("encoder."): weight
            for name, weight in checkpoint["model"].items()
            if name.startswith("encoder.") and name.endswith(("weight", "bias"))
        }
        if difference := size_difference(given, self.network.encoder.state_dict()):
            raise RtvError(
                f"{path} does not have this model's encoder: {difference}. "
                "Train it on the same vocabulary, with the same sizes."
            )
        needed = {
            "encoder_attention_heads": config.heads,
            "activation_fn": "relu",
            "no_scale_embedding": False,
            "no_token_positional_embeddings": False,
        }
        for flag, value in needed.items():
            if (found := getattr(checkpoint["cfg"]["model"], flag, value)) != value:
                raise RtvError(f"{path} has {flag} = {found}, and this model needs {value}.")
        self.network.encoder.load_state_dict(given)
        logger.info("copied the encoder from %s", path)

    def prepare_update(self, update: int, planned_updates: int | None) -> None:
        # Here, not when the model is built: a trained one must load without that checkpoint.
        if update == 0 and self._encoder_checkpoint:
            self.copy_encoder(self._encoder_checkpoint)
        self._encoder_checkpoint = None
        span = self._anneal_updates or planned_updates or _UNPLANNED_UPDATES
        self._random_share = max(0.0, 1 - update / span)

    @staticmethod
    def batcher(examples: list[Example]) -> dict[str, Any]:
        # Cuts depend on the update number, which a data loader's workers do not know.
        return {"batch": _Examples(examples)}

    def forward(self, batch: _Examples, **_: Any) -> Predictions:
        random_share = self._random_share if self.training else 0.0
        count = self.network.config.segments
        targets = [
            training_segments(e.target, self._opens_word, count, random_share, e.seed)
            for e in batch.examples
        ]
        arguments = segment_batch([e.source for e in batch.examples], targets)
        device = self.network.decoder.embed_tokens.weight.device
        return self.network(**{k: v.to(device) for k, v in arguments.items()})


register_sizes(RECOVERSAT, num_segments=10)
