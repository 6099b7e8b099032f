"""What `rtv check` and `rtv report` share: reading a translation, and checking each line."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rtv_fairseq.checks.checker import Checked, Checker
from rtv_fairseq.documents.bilingual import read_pairs, stated_languages
from rtv_fairseq.documents.glossary_terms import GlossaryTerms
from rtv_fairseq.engines.request import Request
from rtv_fairseq.formats.plain_text import line_names, read_sources
from rtv_fairseq.glossary.matching import Glossary
from rtv_fairseq.limits import check_source
from rtv_fairseq.terms.term_file import Terms, read_terms
from rtv_fairseq.text.files import read_lines, require_same_length
from rtv_fairseq.text.languages import guessed_language

_DEFAULT_LANGUAGES = ("ja", "en")


class Bitext(NamedTuple):
    languages: tuple[str, str]
    sources: list[str]
    targets: list[str]
    lines: Sequence[int]  # where each pair is in its file
    terms: list[Terms]


def read_bitext(args: Namespace, source: str, target: str | None) -> Bitext:
    """From two text files, or from one bilingual file."""
    stated = (None, None) if target else stated_languages(source)
    given = args.source_lang or stated[0], args.target_lang or stated[1]
    languages = given[0] or _DEFAULT_LANGUAGES[0], given[1] or _DEFAULT_LANGUAGES[1]
    lines: Sequence[int]
    if target:
        sources, targets = read_sources(source, languages[0]), read_lines(target, languages[1])
        require_same_length(target, targets, source, sources)
        lines = range(1, len(sources) + 1)
    else:
        pairs = read_pairs(source, *languages, for_review=True)
        sources, targets = [pair.source for pair in pairs], [pair.target for pair in pairs]
        lines = [int(pair.where.rpartition(" ")[2]) for pair in pairs]
    for line, texts in zip(lines, zip(sources, targets, strict=True), strict=True):
        for name, text in zip((source, target or source), texts, strict=True):
            check_source(text, f"{name}, line {line}")
    languages = (
        given[0] or guessed_language(sources) or languages[0],
        given[1] or guessed_language(targets) or languages[1],
    )
    terms = (
        [[]] * len(sources)
        if not args.rtv_file
        else read_terms(args.rtv_file, len(sources), source, languages)
    )
    return Bitext(languages, sources, targets, lines, terms)


def checked_lines(args: Namespace, name: str, text: Bitext) -> Iterator[Checked]:
    check, terms = Checker(*text.languages), GlossaryTerms(*text.languages, lenient=True)
    glossary = Glossary.of(args.glossary, *text.languages, args.columns) if args.glossary else None
    for source, target, line, listed in zip(
        text.sources, text.targets, text.lines, text.terms, strict=True
    ):
        request, (where,) = Request.listing(source, listed), line_names(name, 1, line)
        (matches,) = terms.find(glossary, [request], [where])
        yield check(terms.added(request, matches), target, line)
    if glossary is not None:
        glossary.warn_if_unused()
