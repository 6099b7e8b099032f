"""What the report shows, worked out for its template."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import jinja2

from rtv_fairseq.assets import Assets
from rtv_fairseq.checks.checker import Checked
from rtv_fairseq.checks.finding import KINDS, Finding
from rtv_fairseq.checks.terms import TermUse
from rtv_fairseq.engines.word_alignment import word_links
from rtv_fairseq.scoring.corpus import score_corpus, tokenizer_for
from rtv_fairseq.scoring.term_scores import as_written, missed_terms
from rtv_fairseq.terms.term import lower, occurrences
from rtv_fairseq.text.words import Span

_LEAST_LINK = 0.08  # weaker links mark the wrong source word more often than the right one
_MOST_MISSED = 20
_ROWS_A_BLOCK = 50  # the browser lays out only the blocks on screen

Marked = list[tuple[str, str]]  # stretches of text, each with its class or ""


class Translated(NamedTuple):
    languages: tuple[str, str]
    sources: Sequence[str]
    outputs: Sequence[str]
    lines: Sequence[int]
    checked: Sequence[Checked]
    references: Sequence[str] | None


class Row(NamedTuple):
    number: int
    source: Marked
    output: Marked
    reference: str | None
    terms: Marked
    findings: list[Finding]
    kinds: list[str]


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


def _in_source(source: str, uses: Sequence[TermUse], assets: Assets | None) -> list[list[Span]]:
    """For each term: its glossary match, its own letters, or the words that it aligns to."""
    known = [
        [use.term.place]
        if use.term.place
        else list(occurrences(lower(use.term.text), lower(source)))
        for use in uses
    ]
    if all(known) or not assets:
        return known
    words, links = word_links(source, [use.term.text for use in uses], assets)
    return [
        places or [words[row.argmax()] for row in link if row.max(initial=0) >= _LEAST_LINK]
        for places, link in zip(known, links, strict=True)
    ]


def _row(job: Translated, i: int, assets: Assets | None) -> Row:
    source, output, (findings, uses) = job.sources[i], job.outputs[i], job.checked[i]
    kinds = list(dict.fromkeys(finding.kind for finding in findings))
    met = {use.term.text for use in uses if use.place}
    states = [
        "missed"
        if use.term.text not in met
        else "repeated"
        if use.surplus and "repeated-term" in kinds
        else "met"
        for use in uses
    ]

    def marks(text: str, places: Iterable[list[Span]], doubted: Iterable[str]) -> Marked:
        own = [(span, state) for spans, state in zip(places, states, strict=True) for span in spans]
        wrong = [(span, "wrong") for part in doubted for span in occurrences(part, text)]
        return _marked(text, sorted(own, key=lambda mark: mark[1] != "met") + wrong)

    others = [
        finding for finding in findings if finding.kind not in ("missing-term", "repeated-term")
    ]
    in_output = ([*filter(None, [use.place]), *use.surplus] for use in uses)
    return Row(
        job.lines[i],
        marks(source, _in_source(source, uses, assets), (t for f in others for t in f.in_source)),
        marks(output, in_output, (text for finding in others for text in finding.in_target)),
        job.references[i] if job.references else None,
        [(use.term.text, state) for use, state in zip(uses, states, strict=True)],
        findings,
        kinds,
    )


def render(title: str, job: Translated, assets: Assets | None) -> str:
    """`assets` find the source words of listed terms."""
    languages, outputs, references = job.languages, job.outputs, job.references
    rows = [_row(job, i, assets) for i in range(len(outputs))]
    terms = [[use.term.forms for use in checked.uses] for checked in job.checked]
    listed = Counter(term for row in rows for term in {text for text, _ in row.terms})
    missed_in: dict[str, list[int]] = {}
    for row in rows:
        for term in dict.fromkeys(text for text, state in row.terms if state == "missed"):
            missed_in.setdefault(term, []).append(row.number)
    most_missed = sorted(missed_in.items(), key=lambda item: -len(item[1]))[:_MOST_MISSED]
    by_kind = Counter(kind for row in rows for kind in row.kinds)
    failing = sum(
        bool(missed_terms(o, as_written(t, o))) for o, t in zip(outputs, terms, strict=True)
    )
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
        kinds=[(kind, label, by_kind[kind]) for kind, label in KINDS.items() if by_kind[kind]],
        consistency=1 - failing / (len(rows) or 1),
        rows_a_block=_ROWS_A_BLOCK,
        scores=references and score_corpus(outputs, references, terms, tokenizer_for(languages[1])),
        term_count=sum(map(len, terms)),
        most_missed=[(term, listed[term], numbers) for term, numbers in most_missed],
    )
