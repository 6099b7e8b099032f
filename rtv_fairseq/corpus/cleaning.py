"""`rtv clean`: training pairs that are fit to train on, and perhaps ranked by their alignment."""

import logging
from pathlib import Path

import numpy as np

from rtv_fairseq.corpus.alignment import alignment_costs
from rtv_fairseq.corpus.parallel_text import read_split, save_lines
from rtv_fairseq.errors import RtvError, counted
from rtv_fairseq.text.files import new_folder
from rtv_fairseq.text.words import single_spaced

logger = logging.getLogger(__name__)

# In characters. A stock Transformer takes 1,024 pieces, and eflomal as many words.
LONGEST_SIDE = 800


def clean(prefix: str, languages: tuple[str, str], out: Path, rank: bool) -> None:
    with new_folder(out) as folder:
        split = read_split(prefix, languages)
        sources, targets = (list(map(single_spaced, split.lines.pop(code))) for code in languages)
        kept = [
            i
            for i, pair in enumerate(zip(sources, targets, strict=True))
            if all(0 < len(side) <= LONGEST_SIDE for side in pair)
        ]
        unfit = f"a side that is empty or has over {LONGEST_SIDE} characters"
        if not kept:
            raise RtvError(f"Every line of {split.files[languages[0]]} has {unfit}.")
        if len(kept) < len(sources):
            logger.warning("Left out %s with %s.", counted(len(sources) - len(kept), "pair"), unfit)
        if rank:
            sides = (sources[i] for i in kept), (targets[i] for i in kept)
            kept = [kept[i] for i in np.argsort(alignment_costs(*sides, *languages), kind="stable")]
        for language, lines in zip(languages, (sources, targets), strict=True):
            save_lines(folder / f"train.{language}", (lines[i] for i in kept))
