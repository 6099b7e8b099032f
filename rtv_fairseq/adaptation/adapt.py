"""The steps of `rtv adapt`."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from safetensors.torch import load_file
from tqdm import tqdm

from rtv_fairseq.adaptation.fine_tuning import fine_tune
from rtv_fairseq.adaptation.memories import Sides, Splits, read_memories
from rtv_fairseq.assets import Assets
from rtv_fairseq.config import NetworkConfig, SearchSettings
from rtv_fairseq.corpus.parallel_text import save_lines
from rtv_fairseq.corpus.prepare import Pieces, prepare
from rtv_fairseq.errors import RtvError
from rtv_fairseq.exported.export import store_settings, write_model
from rtv_fairseq.exported.folder import WEIGHTS, open_model, verify
from rtv_fairseq.models.loading import model_of
from rtv_fairseq.network.stacks import Network
from rtv_fairseq.scoring.corpus import bleu_counts, bleu_from_counts, tokenizer_for
from rtv_fairseq.tasks.checkpoints import read_checkpoint
from rtv_fairseq.text.files import PathLike, new_folder
from rtv_fairseq.translator import Translator
from rtv_fairseq.tuning import tune

_STARTING_SHARE = 0.4  # of each weight, so that the model keeps what it knew
_LEAST_GAIN = 0.5  # in BLEU, to move a search setting: so few pairs have much noise


class Verdict(NamedTuple):
    """BLEU on pairs that neither training nor tuning saw."""

    pairs: int
    before: float
    after: float

    def __str__(self) -> str:
        scores = f"{self.before:.1f} before, {self.after:.1f} after"
        return f"BLEU on {self.pairs} pairs set aside: {scores}."


def _bleu(model: Path, pairs: Sequence[Sides]) -> float:
    translator, (sources, references) = Translator(model), zip(*pairs, strict=True)
    tokenize = tokenizer_for(translator.target_lang)
    return bleu_from_counts(bleu_counts(translator.translate(sources), references, tokenize))


def _data_folder(splits: Splits, start: Assets, work: Path) -> Assets:
    languages = start.source_lang, start.target_lang
    for name in ("train", "valid"):
        for side, language in enumerate(languages):
            save_lines(work / f"{name}.{language}", (pair[side] for pair in getattr(splits, name)))
    prefixes = {name: str(work / name) for name in ("train", "valid")}
    prepare(prefixes, languages, work / "data", Pieces(reuse=start.folder, extends_tables=True))
    return Assets(work / "data")


def _with_starting_weights(checkpoint: Path, start: Assets, data: Assets) -> Network:
    network = model_of(read_checkpoint(checkpoint), checkpoint, data).network
    starting = load_file(start.folder / WEIGHTS)
    for name, weight in network.state_dict().items():
        weight.lerp_(starting[name].float(), _STARTING_SHARE)
    network.config = replace(network.config, dropout=0.0)
    return network


def adapt(
    memories: Sequence[PathLike], out: PathLike, model: PathLike | None, minutes: float
) -> Verdict:
    """Nothing is written unless BLEU rises."""
    verify(start := open_model(model))
    config = NetworkConfig(**start.manifest["network"])
    settings = SearchSettings(**start.manifest["search"])
    with (
        new_folder(out) as folder,
        tempfile.TemporaryDirectory() as scratch,
        tqdm(total=5, bar_format="{desc}{bar} {n}/{total}", disable=None, leave=False) as steps,
    ):

        def begin(step: str) -> None:
            steps.update()
            steps.set_description(step)

        begin("Reading and aligning")
        splits = read_memories(memories, (start.source_lang, start.target_lang))
        data = _data_folder(splits, start, work := Path(scratch))
        begin("Fine-tuning")
        checkpoint = fine_tune(start.folder, config, data.folder, work, minutes)
        begin("Exporting")
        write_model(_with_starting_weights(checkpoint, start, data), settings, data, folder)
        begin("Tuning")
        engine = Translator(folder).engine
        if engine.settings and (valid := data.held_out("valid")):
            store_settings(tune(engine, [valid], 1, _LEAST_GAIN), folder)
        begin("Scoring")
        scores = (_bleu(each, splits.test) for each in (start.folder, folder))
        verdict = Verdict(len(splits.test), *scores)
        if verdict.after <= verdict.before:
            raise RtvError(f"{verdict} It did not rise, so no model is written.")
    return verdict
