"""All the scores of one system's output."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from sacrebleu.metrics.bleu import BLEU

from rtv_fairseq.errors import RtvError
from rtv_fairseq.limits import Listed
from rtv_fairseq.scoring.ribes import sentence_ribes
from rtv_fairseq.scoring.term_scores import as_written, kendall_tau, missed_terms, repeated_terms
from rtv_fairseq.text.words import base_language

_ORDER = 4
BLEU_COUNTS = 2 + 2 * _ORDER
_TOKENIZERS = {"ja": "ja-mecab", "zh": "zh"}


@dataclass(frozen=True)
class Scores:
    bleu: float
    consistency: float  # the share of sentences with all their terms
    final: float  # BLEU, with the other sentences emptied
    ribes: float
    tau: float | None  # the terms' order against the reference's
    length: float  # over the reference's
    repeated: float  # the share of sentences with a term more often than the reference has it
    signature: str


def tokenizer_for(language: str) -> str:
    return _TOKENIZERS.get(base_language(language), "13a")


def bleu_counts(outputs: Sequence[str], references: Sequence[str], tokenize: str) -> list[int]:
    """Numbers that add up over parts of a corpus: both lengths, n-gram matches, n-gram totals."""
    score = BLEU(tokenize=tokenize, force=True).corpus_score(outputs, [references])
    return [score.sys_len, score.ref_len, *score.counts, *score.totals]


def bleu_from_counts(counts: Sequence[int]) -> float:
    matches, totals = list(counts[2 : 2 + _ORDER]), list(counts[2 + _ORDER :])
    return BLEU.compute_bleu(matches, totals, counts[0], counts[1], smooth_method="exp").score


def score_corpus(
    outputs: Sequence[str],
    references: Sequence[str],
    terms: Sequence[Sequence[Listed]],
    tokenize: str = "13a",
) -> Scores:
    if not outputs:
        raise RtvError("There are no sentences to score.")
    metric = BLEU(tokenize=tokenize, references=[references[:1]])
    tokenized = BLEU(tokenize="none", effective_order=True)
    counts, final_counts = [0] * BLEU_COUNTS, [0] * BLEU_COUNTS
    ribes, taus, consistent, repeated = [], [], 0, 0
    # A sentence at a time: sacreBLEU would keep every reference's n-grams in memory.
    for output, reference, given in zip(outputs, references, terms, strict=True):
        listed = as_written(given, output)
        ours, theirs = (metric.tokenizer(text.rstrip()) for text in (output, reference))
        one = tokenized.sentence_score(ours, [theirs])
        holds = not missed_terms(output, listed)
        for i, count in enumerate((one.sys_len, one.ref_len, *one.counts, *one.totals)):
            counts[i] += count
            final_counts[i] += count if holds or i == 1 else 0
        ribes.append(sentence_ribes(ours.lower().split(), theirs.lower().split()))
        if (tau := kendall_tau(output, reference, listed)) is not None:
            taus.append(tau)
        consistent += holds
        repeated += bool(repeated_terms(output, listed, reference))
    return Scores(
        bleu=bleu_from_counts(counts),
        consistency=consistent / len(outputs),
        final=bleu_from_counts(final_counts),
        ribes=fmean(ribes),
        tau=fmean(taus) if taus else None,
        length=counts[0] / max(counts[1], 1),
        repeated=repeated / len(outputs),
        signature=metric.get_signature().format(),
    )
