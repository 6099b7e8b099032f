"""The shared search, in the form in which fairseq's commands call a generator."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from fairseq.dataclass.configs import GenerationConfig

from rtv_fairseq.documents.paragraphs import translate_test_lines
from rtv_fairseq.engines.engine import Engine, SearchOptions
from rtv_fairseq.engines.request import Request, Translation
from rtv_fairseq.errors import RtvError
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
