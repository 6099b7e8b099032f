"""What the report shows, worked out for its template."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import jinja2

from rtv_fairseq.assets import Assets
from rtv_fairseq.engines.word_alignment import word_links
from rtv_fairseq.glossary.matching import Glossary
from rtv_fairseq.scoring.corpus import score_corpus, tokenizer_for
from rtv_fairseq.scoring.term_scores import missed_terms, repeated_terms
from rtv_fairseq.terms.term import lower, occurrences
from rtv_fairseq.text.words import Span

_LEAST_LINK = 0.08  # weaker links mark the wrong source word more often than the right one
_MOST_MISSED = 20
_ROWS_A_BLOCK = 50  # the browser lays out only the blocks on screen

Marked = list[tuple[str, str]]  # stretches of text, each with its class or ""


class Row(NamedTuple):
    number: int
    source: Marked
    output: Marked
    reference: str | None
    terms: Marked
    missed: list[str]
    repeated: list[str]


def _marked(text: str, marks: Iterable[tuple[Span, str]]) -> Marked:
    """Later marks go over earlier ones."""
    classes = [""] * len(text)
    for (start, end), name in marks:
        classes[start:end] = [name] * (end - start)
    stretches, done = [], 0
    for name, run in groupby(classes):
        end = done + len(list(run))
        stretches.append((text[done:end], name))
        done = end
    return stretches


def _in_text(term: str, text: str) -> list[Span]:
    term, text = lower(term), lower(text)
    return list(occurrences(term, text)) or list(occurrences(term, text, whole_words=False))


class SourceFinder(NamedTuple):
    """The lexical table, and perhaps a glossary, by which terms are found in the source."""

    assets: Assets
    glossary: Glossary | None

    def places(self, source: str, terms: Sequence[str]) -> list[list[Span]]:
        """For each term: its glossary matches, its own letters, or the words that it aligns to."""
        if not terms:
            return []
        matches = self.glossary.find(source) if self.glossary else []
        words, links = word_links(source, terms, self.assets)
        return [
            [m.place for m in matches if lower(term) in map(lower, m.translations)]
            or list(occurrences(lower(term), lower(source)))
            or [words[row.argmax()] for row in link if row.max(initial=0) >= _LEAST_LINK]
            for term, link in zip(terms, links, strict=True)
        ]


def _row(
    number: int, texts: tuple[str, str, str | None], terms: Sequence[str], finder: SourceFinder
) -> Row:
    source, output, reference = texts
    missed, repeated = missed_terms(output, terms), repeated_terms(output, terms, reference)
    states = ["missed" if t in missed else "repeated" if t in repeated else "met" for t in terms]

    def marks(places: Iterable[list[Span]]) -> list[tuple[Span, str]]:
        pairs = (
            (span, state) for spans, state in zip(places, states, strict=True) for span in spans
        )
        return sorted(pairs, key=lambda mark: mark[1] != "met")

    return Row(
        number,
        _marked(source, marks(finder.places(source, terms))),
        _marked(output, marks(_in_text(term, output) for term in terms)),
        reference,
        list(zip(terms, states, strict=True)),
        missed,
        repeated,
    )


def render(
    title: str,
    sources: Sequence[str],
    outputs: Sequence[str],
    terms: Sequence[Sequence[str]],
    references: Sequence[str] | None,
    finder: SourceFinder,
) -> str:
    languages = finder.assets.source_lang, finder.assets.target_lang
    rows = [
        _row(
            i + 1, (sources[i], outputs[i], references[i] if references else None), terms[i], finder
        )
        for i in range(len(sources))
    ]
    listed = Counter(term for sentence in terms for term in set(sentence))
    missed_in: dict[str, list[int]] = {}
    for row in rows:
        for term in dict.fromkeys(row.missed):
            missed_in.setdefault(term, []).append(row.number)
    most_missed = sorted(missed_in.items(), key=lambda item: -len(item[1]))[:_MOST_MISSED]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rtv_fairseq", "report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template("page.html").render(
        title=title,
        languages=languages,
        rows=rows,
        rows_a_block=_ROWS_A_BLOCK,
        scores=references and score_corpus(outputs, references, terms, tokenizer_for(languages[1])),
        term_count=sum(map(len, terms)),
        most_missed=[(term, listed[term], numbers) for term, numbers in most_missed],
    )
