"""Training batches for RecoverSAT: each target cut into segments, laid end to end."""

from collections.abc import Sequence

import torch
from torch import Tensor

from rtv_fairseq.arrays import padded
from rtv_fairseq.terms.segments import Segment
from rtv_fairseq.text.vocabulary import BOS, DEL, EOS, PAD


def segment_batch(
    sources: Sequence[list[int]], targets: Sequence[list[Segment]]
) -> dict[str, Tensor]:
    """The arguments of `RecoverSat.forward`. Of a repeat, only the closing DEL is scored."""
    rows = []
    for segments in targets:
        tokens: list[int] = []
        steps: list[int] = []
        numbers: list[int] = []
        choices: list[int] = []
        for number, (pieces, repeat) in enumerate(segments):
            tokens += [BOS, *pieces]
            steps += range(len(pieces) + 1)
            numbers += [number] * (len(pieces) + 1)
            choices += [PAD] * len(pieces) + [DEL] if repeat else [*pieces, EOS]
        rows.append((tokens, steps, numbers, choices))
    fills = {"tokens": PAD, "steps": 0, "segments": 0, "target": PAD}
    arrays = {
        name: padded([row[i] for row in rows], fill) for i, (name, fill) in enumerate(fills.items())
    }
    arrays["source"] = padded([[*source, EOS] for source in sources], PAD)
    return {name: torch.from_numpy(array) for name, array in arrays.items()}
