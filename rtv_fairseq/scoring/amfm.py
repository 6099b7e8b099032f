"""AM-FM (Banchs et al. 2015), with models fitted on the user's own text.

WAT's models are not public, so the figure is not comparable with WAT's.
"""

from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np
from sacrebleu.metrics.bleu import BLEU

from rtv_fairseq.errors import RtvError
from rtv_fairseq.text.files import PathLike, read_lines

try:
    from nltk.lm import Vocabulary, WittenBellInterpolated
    from nltk.lm.preprocessing import pad_both_ends, padded_everygram_pipeline
    from nltk.util import ngrams
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize
except ImportError as error:
    raise RtvError(f"AM-FM needs {error.name}: pip install 'rtv_fairseq[recipes]'.") from None

_DIMENSIONS = 500
_ORDER = 3
_MOST_LINES = 30_000


class AmFmScores(NamedTuple):
    am: float
    fm: float
    amfm: float


class AmFm:
    def __init__(self, text_file: PathLike, tokenize: str = "13a") -> None:
        self._tokenizer = BLEU(tokenize=tokenize).tokenizer
        lines = read_lines(text_file)
        chosen = lines[:: len(lines) // _MOST_LINES + 1]
        sentences = [words for line in chosen if (words := self._words(line))]
        different = len({word for words in sentences for word in words})
        if min(len(sentences), different) < 2:
            raise RtvError(f"{text_file} has too little text to fit AM-FM's models on.")
        self._weigh = TfidfVectorizer(analyzer=list)
        self._space = TruncatedSVD(min(_DIMENSIONS, len(sentences), different), random_state=1)
        self._space.fit(self._weigh.fit_transform(sentences))

        # Words seen once stand for the unknown word; the added one is for a text with none.
        model = WittenBellInterpolated(_ORDER, vocabulary=Vocabulary(unk_cutoff=2))
        model.fit(*padded_everygram_pipeline(_ORDER, [*sentences, [model.vocab.unk_label]]))
        self._log_probability = lru_cache(1 << 18)(model.logscore)

    def _words(self, line: str) -> list[str]:
        return str(self._tokenizer(line.rstrip())).lower().split()

    def _adequacy(self, outputs: list[list[str]], references: list[list[str]]) -> float:
        """The mean cosine in the LSA space, where a negative one counts as 0."""
        ours, theirs = (
            normalize(self._space.transform(self._weigh.transform(sentences)))
            for sentences in (outputs, references)
        )
        return float(np.clip((ours * theirs).sum(1), 0, 1).mean())

    def _log_probability_a_word(self, words: list[str]) -> float:
        runs = list(ngrams(pad_both_ends(words, _ORDER), _ORDER))[: len(words) + 1]
        return fmean(self._log_probability(run[-1], run[:-1]) for run in runs)

    def _fluency(self, output: list[str], reference: list[str]) -> float:
        """The smaller probability a word over the larger."""
        if not output or not reference:
            return 0.0
        ours, theirs = map(self._log_probability_a_word, (output, reference))
        return float(2 ** -abs(ours - theirs))

    def __call__(self, outputs: Sequence[str], references: Sequence[str]) -> AmFmScores:
        ours, theirs = (list(map(self._words, lines)) for lines in (outputs, references))
        am, fm = self._adequacy(ours, theirs), fmean(map(self._fluency, ours, theirs))
        return AmFmScores(am, fm, (am + fm) / 2)
