"""What the engines of our own two networks share: pieces, lexical tables, batches and threads."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from rtv_fairseq.arrays import Floats
from rtv_fairseq.assets import Assets
from rtv_fairseq.engines import word_alignment
from rtv_fairseq.engines.detokenizer import Bar, Detokenizer, Found
from rtv_fairseq.engines.encoding import encode_requests
from rtv_fairseq.engines.engine import Engine, SearchOptions
from rtv_fairseq.engines.request import Request, Translation
from rtv_fairseq.runtime.runner import Runner
from rtv_fairseq.runtime.workers import in_two_stages
from rtv_fairseq.terms.model_inputs import Sentence
from rtv_fairseq.text.vocabulary import UNK
from rtv_fairseq.text.words import Span, uses_spaces

_ATTENTION_CELLS = 1 << 20  # a batch's sentences times their length squared


def _length(sentence: Sentence) -> int:
    return len(sentence.source) + 1 + sum(len(term.pieces) for term in sentence.terms)


class PieceEngine(Engine):
    def __init__(self, runner: Runner, assets: Assets) -> None:
        self.runner, self.assets, self.folder = runner, assets, assets.folder
        self.source_lang, self.target_lang = assets.source_lang, assets.target_lang
        self._detokenizer = Detokenizer(assets.target, uses_spaces(assets.target_lang))

    @abstractmethod
    def _begin_search(
        self, options: SearchOptions, batch: list[Sentence], bar: Bar | None
    ) -> Callable[[], list[Found]]:
        """Encode a batch. The search is left to the caller."""

    def unknown_spans(self, source: str) -> list[Span]:
        vocabulary = self.assets.source
        if UNK not in vocabulary.encode(source):
            return []
        return [span for piece, span in vocabulary.spans(source) if piece == UNK]

    def evidence(self, sentences: Sequence[str], terms: Sequence[str]) -> Floats:
        return word_alignment.evidence(self.assets, sentences, terms)

    def word_evidence(self, texts: Sequence[str], words: Sequence[str]) -> Floats:
        return self.evidence(texts, words)

    def source_positions(self, source: str, terms: Sequence[str]) -> list[float]:
        return word_alignment.source_positions(self.assets, source, terms)

    def ranked(self, source_term: str, translations: Sequence[str]) -> list[str]:
        return word_alignment.ranked(self.assets, source_term, translations)

    def _batches(self, sentences: Sequence[Sentence], beam: int) -> Iterator[list[int]]:
        """Indices of sentences of like length, the longest first."""
        lengths = [_length(sentence) for sentence in sentences]
        order = sorted(range(len(lengths)), key=lambda i: -lengths[i])
        # A small job is shared out too, so that no worker idles.
        tokens = min(self.runner.batch_tokens, max(sum(lengths) // self.runner.workers, 64))
        start = 0
        while start < len(order):
            longest = max(lengths[order[start]], 8)
            size = min(tokens // longest, _ATTENTION_CELLS // longest**2)
            size = max(1, size // max(1, beam // 2))
            yield order[start : start + size]
            start += size

    def search(
        self, requests: Sequence[Request], options: SearchOptions, strict: bool
    ) -> list[Translation]:
        sentences, detokenizer = encode_requests(requests, self.assets), self._detokenizer

        def begin(batch: list[int]) -> Callable[[], list[Translation]]:
            def bar(sentence: int, choices: Sequence[int], forms: Sequence[int]) -> bool:
                request = requests[batch[sentence]]
                return detokenizer.ends_barred(choices, forms, request.terms, request.barred)

            def written(i: int, found: Found) -> Translation:
                text, places = detokenizer.text(found.choices, found.forms, requests[i].terms)
                return Translation(text, found.score, places)

            encoded = [sentences[i] for i in batch]
            search = self._begin_search(options, encoded, bar if strict else None)
            return lambda: list(map(written, batch, search()))

        batches = list(self._batches(sentences, options.beam))
        results = in_two_stages(begin, batches, self.runner.workers)
        by_index = dict(zip(chain(*batches), chain(*results), strict=True))
        return [by_index[i] for i in range(len(sentences))]
