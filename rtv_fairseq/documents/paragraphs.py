"""A line's terms sent to its parts, and the parts' translations joined again."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from rtv_fairseq.documents.layout import Part
from rtv_fairseq.documents.sentence_assignment import assign_sentences
from rtv_fairseq.engines.engine import Engine, SearchOptions
from rtv_fairseq.engines.request import Request, Translation
from rtv_fairseq.errors import RtvError
from rtv_fairseq.text.sentences import split_line
from rtv_fairseq.text.words import Span, is_spaced_letter, uses_spaces

# In characters of a script without spaces. A test set's lines are cut only far beyond any sentence.
LONGEST_SENTENCE = 140
_LONGEST_TEST_LINE = 500
_SPACED_SCRIPT_FACTOR = 3


class Share(NamedTuple):
    """One part of a line, as a request of its own."""

    part: Part
    request: Request
    numbers: Sequence[int]  # of its terms, among the line's


def in_characters(longest: int, language: str) -> int:
    return longest * (_SPACED_SCRIPT_FACTOR if uses_spaces(language) else 1)


def _within_positions(line: Request, part: Part, engine: Engine) -> list[Part]:
    """The part in as many pieces as it takes for the model to have positions for each."""
    (start, end), text = part.span, line.source[part.span[0] : part.span[1]]
    if engine.fits(text):
        return [part]
    places = (term.place for term in line.terms if term.place)
    whole = [(a - start, b - start) for a, b in places if start <= a < end]
    spans = split_line(text, engine.source_lang, max(len(text) * 2 // 3, 1), False, whole)
    if len(spans) == 1:
        raise RtvError(f"{text[:40]!r}... is too long for the model, and cannot be cut.")
    parts = [Part((start + a, start + b), opens_cell=False) for a, b in spans]
    parts[0] = parts[0]._replace(before=part.before, opens_cell=part.opens_cell)
    parts[-1] = parts[-1]._replace(after=part.after)
    return [piece for each in parts for piece in _within_positions(line, each, engine)]


def share_out(
    line: Request, parts: Sequence[Part], engine: Engine, options: SearchOptions
) -> list[Share]:
    source, terms, reference, barred = line
    parts = [piece for part in parts for piece in _within_positions(line, part, engine)]
    spans, order = [part.span for part in parts], engine.order_of(options)
    if spans == [(0, len(source))]:
        return [Share(parts[0], line, range(len(terms)))]
    numbers: Sequence[int] = range(len(terms))
    if order == "oracle":
        numbers = engine.term_order(line, options)
    listed, keep_order = [terms[i] for i in numbers], order in ("given", "oracle")
    assigned = assign_sentences(source, listed, spans, engine, keep_order)
    by_part: list[list[int]] = [[] for _ in parts]
    for number, sentence in zip(numbers, assigned, strict=True):
        by_part[sentence].append(number)
    return [
        Share(part, Request(source[a:b], [terms[i].moved(-a) for i in own], reference, barred), own)
        for part, (a, b), own in zip(parts, spans, by_part, strict=True)
    ]


def _gap(line: str, following: str, part: Part, language: str) -> str:
    if is_spaced_letter(line[-1:]) and is_spaced_letter(following[:1]):
        return " "
    return " " * bool(line and following and not part.opens_cell and uses_spaces(language))


def joined(shares: Sequence[Share], results: Sequence[Translation], language: str) -> Translation:
    line = ""
    places: list[Span | None] = [None] * sum(len(share.numbers) for share in shares)
    for (part, _, numbers), result in zip(shares, results, strict=True):
        line += _gap(line, part.before + result.text, part, language) + part.before
        line += " " * (is_spaced_letter(part.before[-1:]) and bool(result.text))
        for number, place in zip(numbers, result.places, strict=True):
            places[number] = place and (len(line) + place[0], len(line) + place[1])
        line += result.text + part.after
    score = results[0].score if len(results) == 1 else fmean(result.score for result in results)
    return Translation(line, score, places)


def translate_test_lines(
    engine: Engine, requests: Sequence[Request], options: SearchOptions
) -> list[Translation]:
    """Each line goes to the model as it is, with its own terms alone, unless it is far too long."""
    source_lang, target_lang = engine.source_lang, engine.target_lang
    longest, lines = in_characters(_LONGEST_TEST_LINE, source_lang), []
    for request in requests:
        spans = split_line(request.source, source_lang, longest, at_sentences=False)
        parts = [Part(span, opens_cell=False) for span in spans]
        lines.append(share_out(request, parts, engine, options))
    results = iter(engine.translate([share.request for line in lines for share in line], options))
    return [joined(line, [next(results) for _ in line], target_lang) for line in lines]
