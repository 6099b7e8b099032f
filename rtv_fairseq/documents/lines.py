"""A line of a user's text: its cells and sentences, each translated with nothing lost."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rtv_fairseq.documents.copying import copied, needs_no_translation
from rtv_fairseq.documents.fitting import fitted
from rtv_fairseq.documents.layout import Part, cells, enclosed, punctuated_for
from rtv_fairseq.documents.paragraphs import (
    LONGEST_SENTENCE,
    Share,
    in_characters,
    joined,
    share_out,
)
from rtv_fairseq.documents.protection import Guarded, Protection
from rtv_fairseq.engines.engine import Engine, SearchOptions
from rtv_fairseq.engines.request import Request, Translation
from rtv_fairseq.protected.finder import Protected
from rtv_fairseq.protected.literals import masked
from rtv_fairseq.terms.term import own_places
from rtv_fairseq.text.sentences import split_line
from rtv_fairseq.text.words import Span, base_language

_DEEPEST_BRACKETS = 3


def _within(spans: Sequence[Span], start: int, end: int) -> list[Span]:
    """Those in a span, counted from its start."""
    return [(a - start, b - start) for a, b in spans if start <= a < end]


class Aligned(NamedTuple):
    """A line's translation. Its methods pair spans of the source with spans of that."""

    translation: Translation
    shares: Sequence[Share]
    results: Sequence[Translation]  # one for each share
    found: Sequence[Protected]

    def sentences(self) -> list[tuple[Span, Span]]:
        links, end = [], 0
        for (part, _, _), result in zip(self.shares, self.results, strict=True):
            end = self.translation.text.index(part.before, end) + len(part.before)
            start = self.translation.text.index(result.text, end)
            end = start + len(result.text)
            links.append((part.span, (start, end)))
        return links

    def protected(self) -> list[tuple[Span, Span]]:
        links = []
        text = masked(self.translation.text, [at for at in self.translation.places if at])
        for (first, last), (start, end) in self.sentences() if self.found else ():
            items = [item for item in self.found if first <= item.span[0] < last]
            places = own_places([item.term.forms for item in items], text[start:end])
            for item, at in zip(items, places, strict=True):
                links += [(item.span, (start + at[0], start + at[1]))] if at else []
        return links


class LineTranslator:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.protection = Protection(engine)
        self._longest = in_characters(LONGEST_SENTENCE, self.engine.source_lang)

    def _sentences(self, source: str, part: Part, whole: list[Span], depth: int) -> list[Part]:
        """Brackets round whole sentences are set aside, so that those are split too."""
        (start, end), languages = part.span, self.engine
        text, kept = source[start:end], _within(whole, start, end)
        parts = []
        for a, b in split_line(text, languages.source_lang, self._longest, True, kept):
            sentence = text[a:b].strip()
            a = start + text.index(sentence, a)
            b = a + len(sentence)
            if depth and enclosed(sentence) and not any(x == a or y == b for x, y in whole):
                opener, closer = (
                    punctuated_for(languages.target_lang, source[i]) for i in (a, b - 1)
                )
                inside = Part((a + 1, b - 1), opener, closer, opens_cell=False)
                parts += self._sentences(source, inside, whole, depth - 1)
            elif b - a < len(text) and self._needs_no_translation(source, (a, b), whole):
                stop = sentence[-1:] * (sentence[-1:] in "。！？")
                after = punctuated_for(languages.target_lang, stop)
                parts += [Part((a, b - len(stop)), "", after, False)] * bool(sentence)
            elif sentence:
                parts.append(Part((a, b), opens_cell=False))
        if len(parts) == 1 and parts[0].span == part.span:
            return [part]
        parts[0] = Part(
            parts[0].span, part.before + parts[0].before, parts[0].after, part.opens_cell
        )
        parts[-1] = parts[-1]._replace(after=parts[-1].after + part.after)
        return parts

    def _parts(self, line: Request) -> tuple[list[Part], list[Protected]]:
        """Its sentences, and what is protected in them."""
        source, placed = line.source, [term.place for term in line.terms if term.place]
        in_cells = cells(source, placed, self.engine.target_lang)
        ends = [0, *(at for cell in in_cells for at in cell.span), len(source)]
        layout = [(a, b) for a, b in zip(ends[::2], ends[1::2], strict=True) if a < b]
        found = self.protection.finder.find(source, placed + layout)
        spans, parts = [item.span for item in found], []
        for cell in in_cells:
            if self._needs_no_translation(source, cell.span, spans):
                parts.append(cell)
            else:
                parts += self._sentences(source, cell, placed + spans, _DEEPEST_BRACKETS)
        return parts, found

    def _needs_no_translation(self, source: str, span: Span, protected: Sequence[Span]) -> bool:
        text = source[span[0] : span[1]]
        languages = self.engine.source_lang, self.engine.target_lang
        return needs_no_translation(text, _within(protected, *span), *languages)

    def _prepared(self, share: Share, in_line: Sequence[Protected]) -> Translation | Guarded:
        """Its translation, if it needs no model."""
        (start, end), sentence = share.part.span, share.request
        found = [item for item in in_line if start <= item.span[0] < end]
        if start:
            found = [item._replace(term=item.term.moved(-start)) for item in found]
        whole = 0, len(sentence.source)
        if self._needs_no_translation(sentence.source, whole, [item.span for item in found]):
            return copied(sentence)
        if any(term.place == whole for term in sentence.terms):
            return copied(sentence)
        if len(found) == 1 and found[0].span == whole:
            return copied(sentence._replace(source=found[0].term.text))
        return self.protection.guarded(sentence, found)

    def translate(self, lines: Sequence[Request], options: SearchOptions) -> list[Aligned]:
        shared, prepared = [], []
        for line in lines:
            parts, found = self._parts(line)
            shared.append((shares := share_out(line, parts, self.engine, options), found))
            prepared += [self._prepared(share, found) for share in shares]
        wanted = [each.request for each in prepared if isinstance(each, Guarded)]
        searched = iter(self.engine.translate(wanted, options) if wanted else ())
        language, each_prepared = self.engine.target_lang, iter(prepared)
        english = base_language(language) == "en"

        def finished(shares: list[Share]) -> Iterator[Translation]:
            for share, each in zip(shares, each_prepared, strict=False):
                if isinstance(each, Guarded):
                    result = fitted(next(searched), each.request.terms, english)
                    yield result._replace(places=each.places(share.request.terms, result))
                else:
                    yield each

        done = ((shares, list(finished(shares)), found) for shares, found in shared)
        return [Aligned(joined(line[0], line[1], language), *line) for line in done]
