"""What the report shows, worked out for its template."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import jinja2

from rtv_fairseq.assets import Assets
from rtv_fairseq.scoring.corpus import score_corpus, tokenizer_for
from rtv_fairseq.scoring.term_scores import missed_terms, repeated_terms
from rtv_fairseq.terms.ordering import word_links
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


def _in_source(source: str, terms: Sequence[str], assets: Assets) -> list[list[Span]]:
    """For each term, its own letters in the source, or else the words that it aligns to."""
    places = [list(occurrences(lower(term), lower(source))) for term in terms]
    if terms:
        words, links = word_links(source, terms, assets)
        for found, link in zip(places, links, strict=True):
            if not found and link.size:
                found += [words[i] for i in link.argmax(1)[link.max(1) >= _LEAST_LINK]]
    return places


def _row(
    number: int, texts: tuple[str, str, str | None], terms: Sequence[str], assets: Assets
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
        _marked(source, marks(_in_source(source, terms, assets))),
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
    assets: Assets,
) -> str:
    """`assets` has the lexical table that finds the terms in the source."""
    languages = assets.source_lang, assets.target_lang
    rows = [
        _row(
            i + 1, (sources[i], outputs[i], references[i] if references else None), terms[i], assets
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
