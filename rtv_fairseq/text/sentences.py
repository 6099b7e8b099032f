"""Cutting a line into parts that a model trained on sentences can translate whole."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import sentencex
from icu4py.breakers import SentenceBreaker

from rtv_fairseq.text.words import Span, base_language, covered, uses_spaces, whole_word_spans

_OPENERS = "「『（(［[【〈《“‘"
_BRACKETED = re.compile(r"「[^「」]*」|『[^『』]*』|（[^（）]*）|\([^()]*\)")
# An initial, an abbreviation or a list number, in a script without spaces.
_NO_END = re.compile(
    r"(?:(?<![A-Za-zＡ-Ｚａ-ｚ])(?:[A-Za-zＡ-Ｚａ-ｚ]|Mrs?|Ms|Dr|Prof|St|Mt|No|Fig|Eq|vs|cf|Inc|Ltd|Co)"
    r"|(?:^|\s)\d+)[.．]\s*$|[A-Za-z]!$"
)
# A particle ties what is before it, such as a quotation, to the rest of its sentence.
_GOES_ON = re.compile(
    r"\s*(?:[、，,]|と(?!ころ|ても|にかく|くに|もかく|りあえず|きに|きどき)|って|など|を|[のがにはもでへや](?![ぁ-ん])"
    r"|で[あはも]|に[はもつよ]|のよう|から)"
)
_INNER_STOP = re.compile(r"[。！？]\s*[^\s。！？]")
_CLOSED = re.compile(r"(?:\w\w[.!?][)\]] +|[\n\u2028\u2029])$")
_CLAUSE_END = re.compile(r"[、，；：]|[,;:](?=\s)")


def _breaks(text: str, language: str) -> list[int]:
    """Where sentences may end. ICU knows each script's stops, and sentencex its abbreviations."""
    ends = list(accumulate(map(len, SentenceBreaker(text, "und"))))[:-1]
    if uses_spaces(language):
        found = sentencex.get_sentence_boundaries(base_language(language), text)
        starts = {sentence["start_index"] for sentence in found[1:]}
        # sentencex goes on after a bracketed sentence, and after a single line break.
        return sorted(starts | {end for end in ends if _CLOSED.search(text, max(end - 8, 0), end)})
    # ICU leaves an opening bracket with the stop before it.
    return [end - (text[end - 1] in _OPENERS) - (text[end - 2] in _OPENERS) for end in ends]


def _is_inside_a_sentence(text: str, end: int) -> bool:
    """By the habits of Japanese, which Unicode's rules do not know."""
    after_a_stop = text[max(0, end - 8) : end].rstrip()[-1:] in "。｡．."
    return bool(
        _NO_END.search(text, max(0, end - 8), end)
        or (not after_a_stop and _GOES_ON.match(text, end))
    )


def _sentence_ends(text: str, language: str, whole: bytearray) -> list[int]:
    first, last = len(text) - len(text.lstrip()), len(text.rstrip())
    ends = [end for end in _breaks(text, language) if first < end < last and not whole[end]]
    if not ends or uses_spaces(language):
        return ends
    quoted = covered(len(text), [match.span() for match in _BRACKETED.finditer(text)])
    return [end for end in ends if not (quoted[end] or _is_inside_a_sentence(text, end))]


def quoted_sentences(text: str) -> Iterator[Span]:
    """What brackets hold in the middle of a sentence, where that is several sentences itself."""
    for match in _BRACKETED.finditer(text) if _INNER_STOP.search(text) else ():
        start, end = match.span()
        stands_alone = text[max(start - 8, 0) : start].rstrip()[-1:] in "。！？"
        if _INNER_STOP.search(text, start, end - 1) and not (
            stands_alone and not _GOES_ON.match(text, end)
        ):
            yield start + 1, end - 1


def _shorten(
    text: str, span: Span, longest: int, language: str, whole: bytearray
) -> Iterator[Span]:
    """Cut at the last sentence end that fits, else at a clause's, else at a word's."""
    start, end = span
    while end - start > longest:
        window = text[start : start + min(longest, (end - start) * 2 // 3)]
        kinds = (
            _breaks(window, language),
            (match.end() for match in _CLAUSE_END.finditer(window)),
            (word_start for word_start, _ in whole_word_spans(window, language)),
        )
        usable = (
            [at for at in kind if at > longest // 4 and not whole[start + at]] for kind in kinds
        )
        cut = start + next((places[-1] for places in usable if places), len(window))
        if (cut := whole.index(0, cut)) >= end:  # what is kept whole may be longer
            break
        yield start, cut
        start = cut
    yield start, end


def split_line(
    text: str, language: str, longest: int, at_sentences: bool, keep_whole: Sequence[Span] = ()
) -> list[Span]:
    """Spans that cover `text`, none over `longest` characters but for what is kept whole."""
    whole = covered(len(text), keep_whole)
    ends = _sentence_ends(text, language, whole) if at_sentences else []
    sentences = pairwise([0, *ends, len(text)])
    return [part for span in sentences for part in _shorten(text, span, longest, language, whole)]
