"""A line may be a paragraph: split it, send each term to its sentence, and join the results."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean

from rtv_fairseq.assets import Assets
from rtv_fairseq.decoding.engine import Engine, Request, SearchOptions, Translation
from rtv_fairseq.documents.homes import find_homes
from rtv_fairseq.documents.untranslatable import carried_over
from rtv_fairseq.terms.ordering import order_terms
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text.sentences import split_line
from rtv_fairseq.text.words import is_spaced_letter, uses_spaces

# In characters of a script without spaces. A test set's lines are cut only far beyond any sentence.
_LONGEST_SENTENCE = 140
_LONGEST_TEST_LINE = 500
_SPACED_SCRIPT_FACTOR = 3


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

    if order == "oracle":
        terms = order_terms(order, source, terms, assets, reference)
    homes = find_homes(source, terms, spans, assets, keep_order=order in ("given", "oracle"))
    parts: list[list[Term]] = [[] for _ in spans]
    for (text, place), home in zip(terms, homes, strict=True):
        start = spans[home][0]
        parts[home].append(Term(text, place and (place[0] - start, place[1] - start)))
    return [
        Request(source[a:b], part, reference) for (a, b), part in zip(spans, parts, strict=True)
    ]


def _for_the_model(sentence: Request, ids: list[int], assets: Assets) -> Request:
    """With what it cannot translate as terms; with no source, if one term translates all of it."""
    source = sentence.source
    terms = [*sentence.terms, *carried_over(source, ids, sentence.terms, assets)]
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
        encoded = engine.assets.source.encode_all([sentence.source for sentence in sentences])
        sentences = list(map(partial(_for_the_model, assets=engine.assets), sentences, encoded))
    translated = iter(engine.translate(sentences, options))
    results = []
    for line in lines:
        texts, scores = zip(*(next(translated) for _ in line), strict=True)
        results.append(Translation(join_sentences(texts, engine.assets.target_lang), fmean(scores)))
    return results
