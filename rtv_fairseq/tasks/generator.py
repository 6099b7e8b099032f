"""The shared search, in the form in which fairseq's commands call a generator."""

import logging
import tempfile
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from fairseq.dataclass.configs import GenerationConfig
from fairseq.models.transformer import TransformerModel, TransformerModelBase
from omegaconf import DictConfig

from rtv_fairseq.documents.paragraphs import translate_test_lines
from rtv_fairseq.engines.engine import Engine, SearchOptions
from rtv_fairseq.engines.request import Request, Translation
from rtv_fairseq.errors import RtvError, needing_extra
from rtv_fairseq.runtime.hardware import Hardware
from rtv_fairseq.tasks.checkpoints import flat_flags
from rtv_fairseq.tasks.data_folder import DataFolder
from rtv_fairseq.tasks.dictionary import TextCodec
from rtv_fairseq.text.vocabulary import EOS

logger = logging.getLogger(__name__)

_SUPPORTED = {"_name", "beam", "lenpen", "constraints", "sacrebleu", "no_seed_provided"}


def refuse_unsupported(args: Any) -> None:
    """Any generation flag that this search would ignore is an error."""
    for name, default in vars(GenerationConfig()).items():
        given = getattr(args, name, None)
        if name not in _SUPPORTED and given is not None and given != default:
            raise RtvError(f"--{name.replace('_', '-')} is not supported by this model's search.")


def stock_engine(model: Any, data: DataFolder, exact: bool) -> Engine:
    """For a stock Transformer that fairseq has loaded."""
    if type(model) is not TransformerModel and type(model) is not TransformerModelBase:
        raise RtvError("Terms need a recoversat, rtv_transformer or stock Transformer model.")
    with needing_extra("pretrained", "This is a stock Transformer with terms"):
        from rtv_fairseq.pretrained.folder import load_converted
        from rtv_fairseq.pretrained.stock_fairseq import convert
    config = model.cfg if isinstance(model.cfg, DictConfig) else asdict(model.cfg)
    flags = Namespace(**vars(flat_flags(config)) | {"arch": "transformer"})
    weights = {name: weight.cpu() for name, weight in model.state_dict().items()}
    hardware = Hardware(next(model.parameters()).device.type, exact)
    with tempfile.TemporaryDirectory() as folder:
        convert(flags, weights, data.path, data.languages, data.tokenizers, Path(folder))
        return load_converted(Path(folder), "The model", (None, None), hardware)


class RestrictedGenerator:
    eos = EOS

    def __init__(self, engine: Engine, codec: TextCodec, args: Any, options: SearchOptions) -> None:
        refuse_unsupported(args)
        defaults = GenerationConfig()
        beam = getattr(args, "beam", defaults.beam)
        if not engine.has_a_beam and beam > 1:
            logger.info("this model searches greedily at any --beam")
            beam = 1
        if (lenpen := getattr(args, "lenpen", defaults.lenpen)) != defaults.lenpen:
            if beam == 1 or not engine.settings:
                raise RtvError("--lenpen is not supported by this search.")
            engine.settings = replace(engine.settings, length_penalty=lenpen)
        self.engine = engine
        self.options = replace(options, beam=beam, scored=True)
        self.engine.check(self.options)
        self._codec = codec

    def translate(self, requests: Sequence[Request]) -> list[Translation]:
        return translate_test_lines(self.engine, requests, self.options)

    def hypotheses(self, requests: Sequence[Request]) -> list[list[dict[str, Any]]]:
        def hypothesis(text: str, score: float) -> dict[str, Any]:
            tokens = torch.tensor([*self._codec.ids(text), EOS])
            return {
                "tokens": tokens,
                "score": score,
                "alignment": None,
                "positional_scores": torch.tensor([score]),
            }

        return [[hypothesis(text, score)] for text, score, _ in self.translate(requests)]
