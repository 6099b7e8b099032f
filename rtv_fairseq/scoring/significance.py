"""Whether a difference in BLEU is more than chance."""

import logging
from collections.abc import Sequence

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.significance import PairedTest, Result

_SAMPLES = 1_000

logging.getLogger("sacrebleu").setLevel(logging.ERROR)


def paired_bootstrap(
    outputs: Sequence[str], baseline: Sequence[str], references: Sequence[str]
) -> tuple[float, float]:
    """The difference in BLEU, and its p by sacreBLEU's paired bootstrap."""
    if list(outputs) == list(baseline):
        return 0.0, 1.0  # sacreBLEU gives its smallest p where no sample differs
    systems = [("baseline", baseline), ("system", outputs)]
    metrics = {"BLEU": BLEU(references=[references])}
    _, results = PairedTest(systems, metrics, None, test_type="bs", n_samples=_SAMPLES)()
    theirs, ours = results["BLEU"]
    assert isinstance(theirs, Result) and isinstance(ours, Result) and ours.p_value is not None
    return ours.score - theirs.score, ours.p_value
