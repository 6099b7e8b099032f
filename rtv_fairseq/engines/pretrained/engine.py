"""Any encoder and decoder as an engine."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rtv_fairseq.arrays import Floats
from rtv_fairseq.engines.assembly import Placed, assembled
from rtv_fairseq.engines.engine import Engine, SearchOptions
from rtv_fairseq.engines.pretrained.draft import Draft
from rtv_fairseq.engines.pretrained.search import TermSearch
from rtv_fairseq.engines.pretrained.subwords import Subwords
from rtv_fairseq.engines.pretrained.switching import Wanted, switched, wanted_terms
from rtv_fairseq.engines.request import Request, Translation
from rtv_fairseq.runtime.ct2_runner import Ct2Runner, Tokens
from rtv_fairseq.terms.barred import NUMERIC, Barred
from rtv_fairseq.terms.term import Term, capitalized, lower
from rtv_fairseq.text.words import Span, uses_spaces

_END = "</s>"
_OVERLAP_WEIGHT = 8.0  # nats, for a term whose letters a sentence's draft has all of


class Framing(NamedTuple):
    """What a model needs round a sentence to translate between two languages."""

    source_lang: str
    target_lang: str
    prompt: str = ""
    before: Sequence[str] = ()  # tokens before the source
    after: Sequence[str] = (_END,)
    opening: Sequence[str] = ()  # tokens before the target
    start: Sequence[str] = ()  # the decoder's first input, where that depends on the language


def _trigrams(text: str) -> set[str]:
    padded = f" {lower(text)} "
    return {padded[i : i + 3] for i in range(len(text))}


class PretrainedEngine(Engine):
    def __init__(
        self,
        folder: Path,
        runner: Ct2Runner,
        sides: tuple[Subwords, Subwords],
        framing: Framing,
        longest: int,
    ) -> None:
        """`longest` is the most tokens that the model has positions for."""
        self.folder, self.runner, self._framing, self._longest = folder, runner, framing, longest
        self.source_lang, self.target_lang = framing.source_lang, framing.target_lang
        self._source, self._target = sides
        self._spaced = uses_spaces(self.target_lang)

    def unknown_spans(self, source: str) -> list[Span]:
        unknown = {char for char in set(source) if not self._source.can_spell(char)}
        return [(i, i + 1) for i, char in enumerate(source) if char in unknown]

    def evidence(self, sentences: Sequence[str], terms: Sequence[str]) -> Floats:
        """With no lexical table, by how much of a term each sentence's own translation has."""
        drafts = self.search(list(map(Request, sentences)), SearchOptions(), strict=False)
        written, listed = [_trigrams(draft.text) for draft in drafts], map(_trigrams, terms)
        shares = [[len(term & draft) / len(term) for draft in written] for term in listed]
        return _OVERLAP_WEIGHT * np.array(shares, np.float32)

    def _framed(self, text: str) -> Tokens:
        _, _, prompt, before, after, *_ = self._framing
        return [*before, *self._source.tokens(prompt + text), *after]

    def fits(self, source: str) -> bool:
        """The translation, which may be longer, has to fit too."""
        return 3 * len(self._framed(source)) <= 2 * self._longest

    def _barred_tokens(self, barred: Barred | None) -> list[Tokens]:
        sequences = [[token] for token in self._target.special if token != _END]
        if barred:
            forms = {
                spelling
                for form in barred.forms | barred.forbidden
                for spelling in (form, capitalized(form))
            }
            sequences += [
                self._target.tokens(f) for f in sorted(forms) if self._target.can_spell(f)
            ]
            if barred.numerals is not None:
                sequences += [[token] for token in self._target.ordinary if NUMERIC.search(token)]
        return sequences

    def _switched(self, source: str, wanted: Sequence[Wanted], lacking: Sequence[int]) -> Tokens:
        """With the terms that no model would write by itself, and those that a draft lacked."""
        chosen = (
            w for i, w in enumerate(wanted) if w.is_a_stand_in or w.term.verbatim or i in lacking
        )
        tokens = self._framed(switched(source, chosen, self._source))
        return tokens if len(tokens) <= self._longest else self._framed(source)

    def _search(
        self, requests: Sequence[Request], options: SearchOptions, barred: Barred | None
    ) -> list[Translation]:
        opening, sequences = list(self._framing.opening), self._barred_tokens(barred)
        search = TermSearch(
            self.runner, self._target, opening, self._longest, self._spaced, options.beam, sequences
        )
        in_order, inputs = self.order_of(options) != "learned", []
        for source, terms, _, _ in requests:
            chain = [i for i, term in enumerate(terms) if in_order or term.ordered]
            draft = Draft(wanted_terms(source, terms, self._target), chain, [])
            inputs.append((self._switched(source, draft.wanted, ()), draft))
        jobs = search.drafted(inputs)

        # A term that the model writes by itself fits its sentence better than a copied one.
        again = {}
        for i, (request, job) in enumerate(zip(requests, jobs, strict=True)):
            lacking = job.draft.unplaced()
            tokens = lacking and self._switched(request.source, job.draft.wanted, lacking)
            if tokens and tokens != job.source:
                again[i] = tokens, job.draft
        for i, job in zip(again, search.drafted(list(again.values())), strict=True):
            jobs[i] = max(job, jobs[i], key=lambda each: len(each.draft.landed))

        search.complete(jobs)
        results = []
        for job in jobs:
            text, places = job.draft.finished(job.inserted or {}, self._spaced)
            results.append(Translation(text, job.score / (len(job.draft.tokens) + 1), places))
        return results

    def search(
        self, requests: Sequence[Request], options: SearchOptions, strict: bool
    ) -> list[Translation]:
        """CTranslate2 bars tokens for a whole batch, so requests go together by their bars."""
        results, groups = {}, defaultdict(list)
        for i, request in enumerate(requests):
            if request.source.strip():
                groups[request.barred if strict else None].append(i)
            else:
                results[i] = _terms_alone(request.terms, self._spaced)
        for barred, numbers in groups.items():
            found = self._search([requests[i] for i in numbers], options, barred)
            for i, result in zip(numbers, found, strict=True):
                results[i] = result
        return [results[i] for i in range(len(requests))]


def _terms_alone(terms: Sequence[Term], spaced: bool) -> Translation:
    placed = [Placed("", i, term.text, is_joined=False) for i, term in enumerate(terms)]
    text, places = assembled(placed, "", terms, spaced)
    return Translation(text, 0.0, places)
