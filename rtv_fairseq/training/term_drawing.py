"""A training pair's terms, of each kind that translation will bring."""

import random
from bisect import bisect_right
from itertools import accumulate

from rtv_fairseq.assets import Assets
from rtv_fairseq.protected.finder import Finder, Protected
from rtv_fairseq.protected.stand_ins import with_stand_ins
from rtv_fairseq.terms.model_inputs import piece_span
from rtv_fairseq.terms.sampling import SampledTerm, TermSampler
from rtv_fairseq.terms.term import capitalized, occurrences
from rtv_fairseq.text import english
from rtv_fairseq.text.vocabulary import UNK
from rtv_fairseq.text.words import Span, base_language, uses_spaces
from rtv_fairseq.training.examples import Example

_PROTECTED = 0.8  # share of sentences; fairseq's commands protect nothing
_FROM_A_GLOSSARY = 0.5  # share of sentences whose terms are in dictionary form
_WITHOUT_ENDING, _LONGEST_ENDING = 0.5, 3


class TermDrawer:
    def __init__(self, assets: Assets, no_terms: float) -> None:
        self._source, self._target = assets.source, assets.target
        self._spaced = uses_spaces(assets.target_lang)
        self._english = base_language(assets.target_lang) == "en"
        self._sampler = TermSampler(assets.target, self._spaced, no_terms)
        self._finder = Finder(assets.source_lang, assets.target_lang)

    def _in_target(
        self, found: list[Protected], target: list[int]
    ) -> list[tuple[Protected, Span, str]]:
        """Those that the target has as whole pieces, each with the pieces and with its form."""
        surfaces = [self._target.surfaces[piece] for piece in target]
        text, bounds = "".join(surfaces), list(accumulate(map(len, surfaces), initial=0))
        taken, located = [False] * len(target), []
        for item in found:
            forms = sorted(item.term.forms, key=len, reverse=True)
            for start, end, form in ((*at, f) for f in forms for at in occurrences(f, text)):
                first = bisect_right(bounds, start - (text[start - 1 : start] == " ")) - 1
                last = bisect_right(bounds, end) - 1
                is_whole = bounds[last] == end and not text[bounds[first] : start].strip()
                if is_whole and not any(taken[first:last]):
                    taken[first:last] = [True] * (last - first)
                    located.append((item, (first, last), form))
                    break
        return located

    def _protected(self, example: Example) -> tuple[list[int], list[SampledTerm]]:
        """The source with its stand-ins, and the numbers and the like that the target keeps."""
        text = self._source.text(example.source)
        if not (located := self._in_target(self._finder.find(text), example.target)):
            return example.source, []
        text, terms = with_stand_ins(text, [item for item, _, _ in located])
        bounds, drawn = self._source.bounds(text), []
        for term, (_, span, form) in zip(terms, located, strict=True):
            shown = self._target.encode(term.stand_in or term.text)
            place = term.place and piece_span(term.place, bounds)
            written = self._target.encode(form) if term.variants else None
            drawn.append(SampledTerm(span, shown, shown, place, written))
        return self._source.encode(text), drawn

    def _in_dictionary_form(self, term: SampledTerm) -> SampledTerm:
        text = self._target.text(term.pieces)
        opens = term.span[0] == 0
        for entry in english.entries_for(text, opens):
            forms = english.inflections(entry)
            if text in (map(capitalized, forms) if opens else forms):
                shown = self._target.encode(entry)
                has_a_choice = len(forms) > 1 or entry != text
                return SampledTerm(
                    term.span, shown, shown, form=term.pieces if has_a_choice else None
                )
        return term

    def _without_ending(self, term: SampledTerm, target: list[int]) -> SampledTerm:
        """The last piece is left to free text, if it could be an ending or a particle."""
        start, end = term.span
        ending = self._target.surfaces[target[end - 1]]
        stem = self._target.text(target[start : end - 1])
        if not (ending.isalpha() and len(ending) <= _LONGEST_ENDING and stem[-1:].isalpha()):
            return term
        pieces = self._target.encode(stem)
        return SampledTerm((start, end - 1), pieces, pieces)

    def _as_in_a_glossary(
        self, term: SampledTerm, target: list[int], rng: random.Random
    ) -> SampledTerm:
        if term.shown is not term.pieces or UNK in term.pieces:
            return term
        if self._english:
            return self._in_dictionary_form(term)
        has_ending = self._spaced and rng.random() < _WITHOUT_ENDING
        return self._without_ending(term, target) if has_ending else term

    def __call__(self, example: Example) -> tuple[list[int], list[SampledTerm]]:
        """The source as the network will read it, and the terms."""
        rng, source, target = random.Random(example.seed), example.source, example.target
        protected: list[SampledTerm] = []
        if rng.random() < _PROTECTED and UNK not in source:
            source, protected = self._protected(example)
        sampled = self._sampler.sample(target, rng, [term.span for term in protected])
        if rng.random() < _FROM_A_GLOSSARY:
            sampled = [self._as_in_a_glossary(term, target, rng) for term in sampled]
        return source, protected + sampled
