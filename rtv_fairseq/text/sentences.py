"""Cutting a line into parts that a model trained on sentences can translate whole."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rtv_fairseq.text.words import Span, word_spans

_SENTENCE_END = re.compile(
    r"""
    (?: [。｡！？] | ．(?![0-9０-９A-Za-zＡ-Ｚａ-ｚ]) | (?<=[\u3040-\u9fff])． | [!?](?=[^ -~]) )+
    | [.!?]+ ["'”’]? (?=\s+["'“‘(\[]?[^\W\d_a-zß-ÿ])
    | (?<=[\u3040-\u9fff]) \. (?=[\u3040-\u9fff])
    | [\n\u2028\u2029]+
    """,
    re.VERBOSE,
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[^\W\d_\u3040-\u9fff]|Mrs?|Ms|Dr|Prof|St|Mt|No|Fig|Eq|vs|cf|Inc|Ltd|Co)\.|"
    r"(?<![Ａ-Ｚａ-ｚ])[Ａ-Ｚａ-ｚ]．|(?:^|\s)\d+[.．])$"
)
_BRACKETED = re.compile(r"「[^「」]*」|『[^『』]*』|（[^（）]*）|\([^()]*\)")
_CLAUSE_END = re.compile(r"[、，；：]|[,;:](?=\s)")


def _covered(length: int, spans: Sequence[Span]) -> bytearray:
    """Marks the gaps between characters that lie inside one of the spans."""
    inside = bytearray(length + 1)
    for start, end in spans:
        inside[start + 1 : end] = b"\1" * len(inside[start + 1 : end])
    return inside


def _sentence_ends(text: str, whole: bytearray) -> list[int]:
    length = len(text.rstrip())
    ends = [match.end() for match in _SENTENCE_END.finditer(text) if match.end() < length]
    if not ends:
        return []
    quoted = _covered(len(text), [match.span() for match in _BRACKETED.finditer(text)])
    return [
        end
        for end in ends
        if not (whole[end] or quoted[end] or _ABBREVIATION.search(text, max(0, end - 8), end))
    ]


def _shorten(
    text: str, span: Span, longest: int, language: str, whole: bytearray
) -> Iterator[Span]:
    """Cut at the last sentence end that fits, else at a clause's, else at a word's."""
    start, end = span
    while end - start > longest:
        window = text[start : start + min(longest, (end - start) * 2 // 3)]
        kinds = (
            (match.end() for match in _SENTENCE_END.finditer(window)),
            (match.end() for match in _CLAUSE_END.finditer(window)),
            (word_start for word_start, _ in word_spans(window, language)),
        )
        usable = (
            [at for at in kind if at > longest // 4 and not whole[start + at]] for kind in kinds
        )
        cut = start + next((places[-1] for places in usable if places), len(window))
        yield start, cut
        start = cut
    yield start, end


def split_line(
    text: str, language: str, longest: int, at_sentences: bool, keep_whole: Sequence[Span] = ()
) -> list[Span]:
    """Spans that cover `text`, none over `longest` characters. There is always at least one."""
    whole = _covered(len(text), keep_whole)
    ends = _sentence_ends(text, whole) if at_sentences else []
    sentences = pairwise([0, *ends, len(text)])
    return [part for span in sentences for part in _shorten(text, span, longest, language, whole)]
