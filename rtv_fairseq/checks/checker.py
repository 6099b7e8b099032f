"""All the checks of one translation after another."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rtv_fairseq.checks.finding import Finding
from rtv_fairseq.checks.literals import find_literals, literal_findings
from rtv_fairseq.checks.negation import negation_findings
from rtv_fairseq.checks.numbers import NumberReader, number_findings
from rtv_fairseq.checks.terms import TermUse, term_findings, term_uses
from rtv_fairseq.engines.request import Request
from rtv_fairseq.text.words import UNSPACED_LETTERS, fold, single_spaced, uses_spaces

_UNSPACED = re.compile(f"(?![・･ー])[{UNSPACED_LETTERS}]")
_IDEOGRAPH = re.compile("[\u3400-\u9fff가-힣]")
_WORD = re.compile(r"(?<![^\s(])[^\W\d_A-Z]{3,}(?![^\s.,;:!?)])")
_LEAST_WORDS = 3  # in lower case; fewer may well be a name, or the same in both languages
# In Latin letters, what an ideograph and what any other unspaced letter is worth.
_IDEOGRAPH_WORTH, _KANA_WORTH = 3.0, 1.5
_LEAST_SHARE, _SLACK = 0.55, 8


class Checked(NamedTuple):
    findings: list[Finding]
    uses: list[TermUse]


def _length(text: str) -> float:
    if text.isascii():
        return len(text)
    ideographs, unspaced = len(_IDEOGRAPH.findall(text)), len(_UNSPACED.findall(text))
    return len(text) + (_KANA_WORTH - 1) * unspaced + (_IDEOGRAPH_WORTH - _KANA_WORTH) * ideographs


class Checker:
    def __init__(self, source_lang: str, target_lang: str, remembers: bool = True) -> None:
        """One that `remembers` finds a source that was translated in another way before."""
        self._languages = source_lang, target_lang
        self._readers = NumberReader(source_lang), NumberReader(target_lang)
        self._earlier: dict[str, tuple[str, int]] | None = {} if remembers else None

    def _is_untranslated(self, source: str, target: str) -> bool:
        spaced = list(map(uses_spaces, self._languages))
        if spaced == [False, True]:
            return 4 * len(_UNSPACED.findall(target)) > len(target)
        has_words = (
            len(_WORD.findall(source)) >= _LEAST_WORDS if spaced[0] else _UNSPACED.search(source)
        )
        if spaced == [True, False]:
            return bool(has_words) and not _UNSPACED.search(target)
        return bool(has_words) and single_spaced(source) == single_spaced(target)

    def _inconsistency(self, source: str, target: str, line: int) -> Iterator[Finding]:
        if self._earlier is not None and (key := single_spaced(source)):
            first, where = self._earlier.setdefault(key, (target, line))
            if re.sub(r"\W", "", fold(first)) != re.sub(r"\W", "", fold(target)):
                yield Finding("inconsistent", f"Line {where} has the same source, as {first!r}.")

    def __call__(self, request: Request, target: str, line: int) -> Checked:
        """`request` has the line's terms, those of a glossary too."""
        source, uses = request.source, term_uses(request.terms, target) if request.terms else []
        if source.strip() and not target.strip():
            return Checked([Finding("empty", "There is no translation.")], uses)
        if self._is_untranslated(source, target):
            return Checked([Finding("untranslated", "The target is not translated.")], uses)
        request = request._replace(barred=request.barred.in_language(self._languages[1]))
        (own, source_rest), (other, target_rest) = find_literals(source), find_literals(target)
        findings = [
            *term_findings(request, uses, target),
            *literal_findings(own, other),
            *number_findings(source_rest, target_rest, self._readers),
            *negation_findings(source_rest, target_rest, self._languages),
            *self._inconsistency(source, target, line),
        ]
        if _length(target) + _SLACK < _LEAST_SHARE * _length(source):
            findings.append(Finding("short", "The target is far shorter than its source."))
        return Checked(findings, uses)
