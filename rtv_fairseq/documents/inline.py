"""Translating text that has inline tags, so that each tag comes out once, round its own words.

A sentence is translated whole, and each pair is put round the words that answer to what it held.
Where those are not found, what it held is translated by itself and becomes a term of its sentence.
A tag that stands for a word is a term from the start, so the guarantee keeps it.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from rtv_fairseq.documents.lines import Aligned
from rtv_fairseq.documents.projection import Projection
from rtv_fairseq.documents.segment import BREAK, WORD, Part, Tag, text_of
from rtv_fairseq.documents.sentence_assignment import assign_sentences
from rtv_fairseq.documents.tag_placing import TagPlacing
from rtv_fairseq.documents.tagged import Tagged
from rtv_fairseq.engines.engine import Engine
from rtv_fairseq.engines.request import Request
from rtv_fairseq.protected.literals import keeps_its_turn
from rtv_fairseq.terms.term import Term, lower
from rtv_fairseq.text.english import is_ordinary_word
from rtv_fairseq.text.words import Span, base_language, single_spaced

_LONGEST_SHOWN = 60  # characters of enclosed text; more could not stay in one sentence
_FIRST_MARK = 0xF0000  # private-use characters, one for each tag, stand for it in the output
_ROUNDS = 4  # of translating enclosed text by itself; then a pair takes the likeliest words


def _word_tags(segment: Tagged) -> dict[int, Tag]:
    return {i: u for i, u in enumerate(segment.units) if isinstance(u, Tag) and u.is_word()}


def _tag_term(tag: Tag, place: Span, number: int) -> Term:
    if not tag.translation:
        return Term(chr(_FIRST_MARK + number), place, stand_in=WORD, ordered=tag.ordered)
    ordered = tag.ordered or keeps_its_turn(tag.translation)
    return Term(tag.translation, place, ordered=ordered, capitalizes=tag.capitalizes)


def _request(segment: Tagged) -> Request:
    """Its terms are its tags that stand for words, and then its own."""
    at = segment.offsets()
    terms = [
        _tag_term(tag, (at[i], at[i + 1]), number)
        for number, (i, tag) in enumerate(_word_tags(segment).items())
    ]
    terms += [t._replace(place=t.place and (at[t.place[0]], at[t.place[1]])) for t in segment.terms]
    if segment.is_phrase:
        terms = [term._replace(capitalizes=False) for term in terms]
    return segment.request._replace(source=segment.source(), terms=terms)


def _as_phrase(line: Aligned, source: str, target_lang: str) -> str:
    """The model writes sentences and titles; inside a sentence, a phrase has no stop or capital."""
    output, places = line.translation.text, [place for place in line.translation.places if place]
    if not source.rstrip().endswith(tuple(".。．")):
        end = max((end for _, end in places), default=1)
        output = output[:end] + output[end:].rstrip(".。")
    word = output.partition(" ")[0]
    is_free = word not in source and all(start >= len(word) for start, _ in places)
    is_english = base_language(target_lang) == "en"
    if is_free and is_english and word.istitle() and is_ordinary_word(word.lower()):
        output = lower(word) + output[len(word) :]
    return output


def _words(parts: Iterable[Part]) -> str:
    return single_spaced(text_of(getattr(part, "translation", "") or part for part in parts))


def _opening_with(initial: str, tag: Tag) -> None:
    """Enclosed text takes the capital that it got as a term."""
    for i, part in enumerate(parts := tag.inside or []):
        if _words([part]):
            if isinstance(part, str):
                parts[i] = part.replace(tag.translation[0], initial, 1)
            else:
                _opening_with(initial, part)
            return


def _is_copy(request: Request, output: str, tags: int) -> bool:
    expected = list(request.source)
    for term in request.terms[:tags]:
        start, end = term.place or (0, 0)
        expected[start:end] = [term.text, *[""] * (end - start - 1)]
    return "".join(output.split()) == "".join("".join(expected).split())


class TagTranslator:
    def __init__(self, translate: Callable[[list[Request]], list[Aligned]], engine: Engine) -> None:
        self._translate, self._engine = translate, engine

    def _placing(self, segment: Tagged, request: Request, line: Aligned, output: str) -> TagPlacing:
        tags, places = list(_word_tags(segment).values()), line.translation.places
        landed = {tag: place for tag, place in zip(tags, places, strict=False) if place}
        for tag, (start, _) in landed.items():
            if tag.translation and output[start] != tag.translation[0]:
                _opening_with(output[start], tag)
        terms = [(t.place, at) for t, at in zip(request.terms, places, strict=True) if at]
        wholes = [(place, at) for place, at in terms if place] + line.protected()
        # Each cell is translated where it stands, so the output has the source's breaks in order.
        owners, breaks = segment.owners(), (re.finditer(BREAK, t) for t in (request.source, output))
        for own, written in zip(*breaks, strict=False):
            wholes.append((own.span(), written.span()))
            if isinstance(unit := segment.units[owners[own.start()]], Tag):
                landed[unit] = written.span()
        listed = [at for place, at in terms if not place]
        links = line.sentences(), wholes, listed
        projection = Projection(request.source, output, *links, self._engine)
        lone = {projection.tokens_at(place).start: tag for tag, place in landed.items()}
        return TagPlacing(segment, projection, lone)

    def _separable(self, segment: Tagged, spans: list[Span], protected: list[Span]) -> list[Span]:
        """Empty if they would take in the whole segment, which gains nothing."""
        if not spans:
            return []
        owners = segment.owners()
        wholes = [(owners[start], owners[end - 1] + 1) for start, end in protected]
        grown = segment.separable(spans, wholes + [t.place for t in segment.terms if t.place])
        return [] if grown == [(0, len(segment.units))] else grown

    def _enclosed(self, segment: Tagged, spans: list[Span]) -> tuple[Tagged, list[Tagged]]:
        """The segment with the terms that are outside the spans, and each span with its own."""
        at, listed = segment.offsets(), [term for term in segment.terms if not term.place]
        stretches = list(pairwise(sorted({0, len(segment.units), *(i for s in spans for i in s)})))
        stretches = [(a, b) for a, b in stretches if at[a] < at[b]]
        read = [(at[a], at[b]) for a, b in stretches]
        assigned = iter(assign_sentences(segment.source(), listed, read, self._engine, False))
        own: dict[Span | None, list[Term]] = {span: [] for span in [None, *spans]}
        for term in segment.terms:
            start, end = term.place or stretches[next(assigned)]
            own[next(((a, b) for a, b in spans if a <= start and end <= b), None)].append(term)
        inner = [replace(segment.cut(span, own[span]), is_phrase=True) for span in spans]
        return segment.cut((0, len(segment.units)), own[None]), inner

    def _in_two_steps(self, jobs: list[tuple[Tagged, list[Span]]], rounds: int) -> list[list[Part]]:
        split = [self._enclosed(*job) for job in jobs]
        translated = iter(self.translate([each for _, inner in split for each in inner], rounds))
        for (outer, inner), (_, spans) in zip(split, jobs, strict=True):
            for span, phrase, parts in zip(spans, inner, translated, strict=False):
                outer.put(span, _as_tag(phrase, parts))
        return self.translate([outer for outer, _ in split], rounds)

    def _cores(self, segments: Sequence[Tagged], rounds: int) -> list[list[Part]]:
        results, again, placings = {}, {}, {}
        for i, segment in enumerate(segments):
            apart = [pair for pair in segment.pairs() if _is_apart(segment.units[pair[0]])]
            if rounds and (spans := self._separable(segment, apart, [])):
                again[i] = spans
        requests = {i: _request(segment) for i, segment in enumerate(segments) if i not in again}
        lines = dict(zip(requests, self._translate(list(requests.values())), strict=True))
        for i, line in lines.items():
            segment, request, output = segments[i], requests[i], line.translation.text
            if segment.is_phrase:
                output = _as_phrase(line, request.source, self._engine.target_lang)
            if _is_copy(request, output, len(request.terms) - len(segment.terms)):
                results[i] = segment.units
            elif any(isinstance(unit, Tag) for unit in segment.units):
                placings[i] = self._placing(segment, request, line, output)
            else:
                results[i] = [output]
        phrases = list(dict.fromkeys(p for each in placings.values() for p in each.phrases()))
        written = (line.translation.text for line in self._translate(list(map(Request, phrases))))
        alone = dict(zip(phrases, written, strict=True))
        for i, placing in placings.items():
            guessed = placing.place_pairs(alone)
            protected = [place for place, _ in lines[i].protected()] if guessed else []
            if rounds and (spans := self._separable(segments[i], guessed, protected)):
                again[i] = spans
            else:
                results[i] = placing.finished()
        if again:
            jobs = [(segments[i], spans) for i, spans in again.items()]
            results |= zip(again, self._in_two_steps(jobs, rounds - 1), strict=True)
        return [results[i] for i in range(len(segments))]

    def translate(self, segments: Sequence[Tagged], rounds: int = _ROUNDS) -> list[list[Part]]:
        for segment in segments:
            segment.close_wordless_pairs()
        spans = [segment.core() for segment in segments]
        cores = [s.cut(span, s.terms) for s, span in zip(segments, spans, strict=True)]
        return [
            [*segment.units[:start], *parts, *segment.units[end:]]
            for segment, (start, end), parts in zip(
                segments, spans, self._cores(cores, rounds), strict=True
            )
        ]


def _is_apart(opener: Part) -> bool:
    return isinstance(opener, Tag) and (opener.apart or opener.ordered)


def _as_tag(phrase: Tagged, parts: list[Part]) -> Tag:
    source, text = single_spaced(phrase.source()), _words(parts)
    if len(source) > _LONGEST_SHOWN:
        source = WORD + source[-1]  # which may end a sentence
    word = text.partition(" ")[0]
    exact = (form for term in phrase.terms if not term.capitalizes for form in term.forms)
    is_free = word not in phrase.source() and not any(form.startswith(word) for form in exact)
    is_free &= all(tag.capitalizes for tag in _word_tags(phrase).values())
    ordered = any(isinstance(unit, Tag) and unit.ordered for unit in phrase.units)
    return Tag(
        None, source or WORD, ordered=ordered, inside=parts, translation=text, capitalizes=is_free
    )
