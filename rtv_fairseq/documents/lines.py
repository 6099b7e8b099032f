"""A line may be a paragraph: split it, send each term to its sentence, and join the results."""

import bisect
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from rtv_fairseq.arrays import Floats
from rtv_fairseq.assets import Assets
from rtv_fairseq.decoding.engine import Engine, Request, SearchOptions, Translation
from rtv_fairseq.documents.untranslatable import carried_over
from rtv_fairseq.terms.ordering import order_terms
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text.sentences import split_line
from rtv_fairseq.text.words import Span, fold, is_spaced_letter, split_words, uses_spaces

# In characters of a script without spaces. A test set's lines are cut only far beyond any sentence.
_LONGEST_SENTENCE = 140
_LONGEST_TEST_LINE = 500
_SPACED_SCRIPT_FACTOR = 3
_MOST_UNITS = 32  # of a term's pieces and words, how many are looked up
_COPY_DISCOUNT = 0.5  # a sentence that has taken a term is this much less likely to take it again


def _best_in_each(strength: Floats, parts: Sequence[Sequence[object]]) -> Floats:
    """(term units, source units) to (parts,): the mean over the term of its best link."""
    starts = np.cumsum([0, *map(len, parts)])[:-1]
    return np.asarray(np.maximum.reduceat(strength, starts, axis=1).mean(0))


class _Evidence:
    """How well each sentence of a line accounts for a term."""

    def __init__(self, sentences: Sequence[str], assets: Assets) -> None:
        self._assets = assets
        self._folded = [fold(sentence) for sentence in sentences]
        # An empty unit keeps a part with no words from being an empty range.
        self._words = [["", *set(split_words(s, assets.source_lang))] for s in self._folded]
        self._pieces = [[0, *set(assets.source.encode(sentence))] for sentence in sentences]
        self._word_numbers = assets.word_table.source_numbers([w for s in self._words for w in s])
        self._piece_numbers = np.concatenate(self._pieces)

    def of(self, term: str) -> Floats:
        assets, folded = self._assets, fold(term)
        words = split_words(folded, assets.target_lang)[:_MOST_UNITS] or [""]
        pieces = np.array(assets.target.encode(term)[:_MOST_UNITS] or [0])
        by_word = assets.word_table.strength(words, self._word_numbers)
        by_piece = assets.piece_table.strength(pieces[:, None], self._piece_numbers)
        literal = np.array([folded in sentence for sentence in self._folded], np.float32)
        return _best_in_each(by_word, self._words) + _best_in_each(by_piece, self._pieces) + literal


def _homes(source: str, terms: Sequence[Term], spans: list[Span], assets: Assets) -> list[int]:
    """For each term, the number of its sentence."""
    starts = [start for start, _ in spans]
    unplaced = {term.text for term in terms if not term.place}
    evidence = {}
    if unplaced:
        sentences = _Evidence([source[start:end] for start, end in spans], assets)
        evidence = {text: sentences.of(text) + 1e-6 for text in unplaced}
    homes = []
    for text, place in terms:
        if place:
            homes.append(bisect.bisect_right(starts, place[0]) - 1)
        else:
            homes.append(int(evidence[text].argmax()))
            evidence[text][homes[-1]] *= _COPY_DISCOUNT
    return homes


def split_request(
    engine: Engine, request: Request, options: SearchOptions, as_documents: bool
) -> list[Request]:
    source, terms, reference = request
    assets, order = engine.assets, engine.order_of(options)
    longest = _LONGEST_SENTENCE if as_documents else _LONGEST_TEST_LINE
    longest *= _SPACED_SCRIPT_FACTOR if uses_spaces(assets.source_lang) else 1
    places = [term.place for term in terms if term.place]
    spans = split_line(source, assets.source_lang, longest, as_documents, places)
    if len(spans) == 1:
        return [request]

    terms = order_terms(order, source, terms, assets, reference, options.seed)
    homes = _homes(source, terms, spans, assets)
    if order in ("given", "oracle"):
        homes.sort()  # the order holds across the sentences
    parts: list[list[Term]] = [[] for _ in spans]
    for (text, place), home in zip(terms, homes, strict=True):
        start = spans[home][0]
        parts[home].append(Term(text, place and (place[0] - start, place[1] - start)))
    return [
        Request(source[a:b], part, reference) for (a, b), part in zip(spans, parts, strict=True)
    ]


def _for_the_model(sentence: Request, assets: Assets) -> Request:
    """With what it cannot translate as terms; with no source, if one term translates all of it."""
    source = sentence.source
    terms = [*sentence.terms, *carried_over(source, sentence.terms, assets)]
    if any(place and not (source[: place[0]] + source[place[1] :]).strip() for _, place in terms):
        return Request("", [Term(term.text) for term in terms], sentence.reference)
    return Request(source, terms, sentence.reference)


def join_sentences(sentences: Sequence[str], language: str) -> str:
    if uses_spaces(language):
        return " ".join(filter(None, sentences))
    line = ""
    for sentence in sentences:
        line += " " * (is_spaced_letter(line[-1:]) and is_spaced_letter(sentence[:1])) + sentence
    return line


def translate_lines(
    engine: Engine, requests: Sequence[Request], options: SearchOptions, as_documents: bool
) -> list[Translation]:
    """Without `as_documents` a line goes to the model as it is, unless it is far too long."""
    lines = [split_request(engine, request, options, as_documents) for request in requests]
    sentences = [sentence for line in lines for sentence in line]
    if as_documents:
        sentences = [_for_the_model(sentence, engine.assets) for sentence in sentences]
    translated = iter(engine.translate(sentences, options))
    results = []
    for line in lines:
        texts, scores = zip(*(next(translated) for _ in line), strict=True)
        results.append(Translation(join_sentences(texts, engine.assets.target_lang), fmean(scores)))
    return results
