"""`from_pretrained(...).translate(sources, terms=...)` on a checkpoint."""

import os
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from fairseq import hub_utils

from rtv_fairseq.documents.requests import checked_requests
from rtv_fairseq.text.files import PathLike


class HubInterface(hub_utils.GeneratorHubInterface):
    @classmethod
    def load(
        cls, folder: PathLike, checkpoint: str, data: PathLike, overrides: dict[str, Any]
    ) -> "HubInterface":
        loaded = hub_utils.from_pretrained(
            os.fspath(folder), checkpoint, os.fspath(data), **overrides
        )
        return cls(loaded["args"], loaded["task"], loaded["models"]).eval()

    def translate(
        self,
        sentences: str | Sequence[str],
        beam: int = 5,
        verbose: bool = False,
        terms: Sequence[Any] | None = None,
        **generation: Any,
    ) -> str | list[str]:
        """One string takes one list of terms; a list of strings takes one for each."""
        if isinstance(sentences, str):
            listed = None if terms is None else [terms]
            return self.translate([sentences], beam, verbose, listed, **generation)[0]
        generator = self.task.build_generator(self.models, Namespace(beam=beam, **generation))
        return [result.text for result in generator.translate(checked_requests(sentences, terms))]

    sample = translate
