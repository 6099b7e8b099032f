"""A converted model's folder: CTranslate2's files, the tokenisers, and a manifest."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from rtv_fairseq.assets import MANIFEST, reading
from rtv_fairseq.engines.pretrained.engine import PretrainedEngine
from rtv_fairseq.engines.pretrained.subwords import Subwords
from rtv_fairseq.errors import RtvError
from rtv_fairseq.pretrained.languages import Languages, framing_for
from rtv_fairseq.runtime.ct2_runner import Ct2Runner
from rtv_fairseq.runtime.hardware import Hardware

CONVERTED_FORMAT = 4


class Converted(NamedTuple):
    family: str
    tokenizers: list[str]  # the names of the source's file and the target's
    longest: int  # in tokens
    pairs: list[list[str]]  # of languages, where the model has only these. "" stands for any.


def write_manifest(folder: Path, converted: Converted) -> None:
    manifest = {"format": CONVERTED_FORMAT, "converted": converted._asdict()}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def _vocabulary(folder: Path, side: str) -> Any:
    shared = folder / "shared_vocabulary.json"
    with reading(shared if shared.exists() else folder / f"{side}_vocabulary.json") as path:
        return json.loads(path.read_bytes())


def load_converted(
    folder: Path, name: str, languages: Languages, hardware: Hardware
) -> PretrainedEngine:
    """`name` is what the user calls the model."""
    with reading(folder / MANIFEST) as path:
        manifest = json.loads(path.read_bytes())
        if manifest["format"] != CONVERTED_FORMAT:
            raise RtvError(f"{folder} has format {manifest['format']}. Upgrade rtv_fairseq.")
        family, tokenizers, longest, pairs = Converted(**manifest["converted"])
    vocabularies = [_vocabulary(folder, side) for side in ("source", "target")]
    sides: list[Subwords] = []
    for file, vocabulary in zip(tokenizers, vocabularies, strict=True):
        is_the_same = sides and file == tokenizers[0] and vocabulary == vocabularies[0]
        with reading(folder / Path(file).name) as path:
            sides.append(sides[0] if is_the_same else Subwords(path, vocabulary))
    framing = framing_for(name, family, pairs, sides[0].special, languages)
    with reading(folder / "model.bin"):
        runner = Ct2Runner(folder, vocabularies[1], framing.start, hardware)
    return PretrainedEngine(folder, runner, (sides[0], sides[1]), framing, longest)
