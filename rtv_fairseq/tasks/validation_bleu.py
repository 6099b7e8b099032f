"""`--eval-bleu` in plain numbers: fairseq logs NumPy arrays, which no safe loader reads back."""

from collections.abc import Sequence
from typing import Any

from fairseq.logging import metrics

from rtv_fairseq.scoring.corpus import BLEU_COUNTS, bleu_counts, bleu_from_counts

_KEYS = [f"_bleu_count_{i}" for i in range(BLEU_COUNTS)]


def bleu_log(outputs: Sequence[str], references: Sequence[str], tokenize: str) -> dict[str, int]:
    return dict(zip(_KEYS, bleu_counts(outputs, references, tokenize), strict=True))


def reduce_bleu(logs: Sequence[dict[str, Any]]) -> None:
    if any(_KEYS[0] in log for log in logs):
        for key in _KEYS:
            metrics.log_scalar(key, int(sum(log.get(key, 0) for log in logs)))
        metrics.log_derived(
            "bleu", lambda meters: round(bleu_from_counts([int(meters[k].sum) for k in _KEYS]), 2)
        )
