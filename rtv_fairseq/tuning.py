"""`rtv tune`: fit the search settings on the validation set, one at a time."""

import functools
import logging
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from rtv_fairseq.assets import HeldOut
from rtv_fairseq.config import SearchSettings
from rtv_fairseq.documents.paragraphs import translate_test_lines
from rtv_fairseq.documents.requests import checked_requests
from rtv_fairseq.engines.engine import Engine, SearchOptions
from rtv_fairseq.errors import RtvError
from rtv_fairseq.scoring.corpus import Scores, score_corpus, tokenizer_for

logger = logging.getLogger(__name__)

# Each setting with its step, by the search that uses it.
_DEFAULT_SEARCH = (
    ("eos_penalty", 0.5),
    ("term_bonus", 0.25),
    ("repeat_penalty", 0.5),
    ("echo_penalty", 2.0),
    ("coverage_bonus", 0.25),
)
_BEAM_SEARCH = (("length_penalty", 0.2), ("beam_term_bonus", 0.5))
_WORD_RULES = {"reuse_penalty": 2.0, "coverage_bonus": 0.75, "beam_word_share": 0.5}
_ROUNDS = 3
_MOST_STEPS = 8
_LEAST_GAIN = 0.05
_LENGTH_SLACK = 0.03
_MOST_REPEATED = 0.02


def merit(scores: Scores) -> float:
    """BLEU, less a point for each percent of excess in length, either way, or in repeated terms."""
    excess = max(abs(scores.length - 1) - _LENGTH_SLACK, 0) + max(
        scores.repeated - _MOST_REPEATED, 0
    )
    return scores.bleu - 100 * excess


def _scores(engine: Engine, valid: HeldOut, beam: int) -> Scores:
    requests = checked_requests(valid.sources, valid.terms)
    results = translate_test_lines(engine, requests, SearchOptions(beam))
    tokenize = tokenizer_for(engine.target_lang)
    return score_corpus([r.text for r in results], valid.references, valid.terms, tokenize)


def _climb(
    engine: Engine,
    best: SearchSettings,
    sets: Sequence[HeldOut],
    beam: int,
    steps: Sequence[tuple[str, float]],
    least_gain: float,
) -> SearchSettings:
    @functools.cache
    def trial(settings: SearchSettings) -> float:
        engine.settings = settings
        scores = [_scores(engine, valid, beam) for valid in sets]
        tried = ", ".join(f"{name} {getattr(settings, name)}" for name, _ in steps)
        found = "; ".join(f"BLEU {each.bleu:.2f}, length {each.length:.3f}" for each in scores)
        logger.info("beam %d, %s: %s", beam, tried, found)
        return fmean(map(merit, scores))

    best_merit = trial(best)
    # A setting's best value moves with the others. A round that changes nothing costs nothing.
    for name, step in [*steps] * _ROUNDS:
        start = best
        for direction in (step, -step):
            for _ in range(_MOST_STEPS):
                moved = replace(best, **{name: round(getattr(best, name) + direction, 2)})
                if (moved_merit := trial(moved)) < best_merit + least_gain:
                    break
                best, best_merit = moved, moved_merit
            if best != start:
                break
    return best


def tune(
    engine: Engine, sets: Sequence[HeldOut], beam: int, least_gain: float = _LEAST_GAIN
) -> SearchSettings:
    """`sets` are the validation set with each of its term lists."""
    if not (best := engine.settings):
        raise RtvError("This model's search has no settings to tune.")
    if not best.reuse_penalty:
        best = replace(best, **_WORD_RULES)
    best = _climb(engine, best, sets, 1, _DEFAULT_SEARCH, least_gain)
    return _climb(engine, best, sets, beam, _BEAM_SEARCH, least_gain) if beam > 1 else best
