"""From glossary matches to terms: merged with those listed, each with all of its forms."""

import functools
from collections import Counter
from collections.abc import Callable, Sequence

from rtv_fairseq.engines.request import Request
from rtv_fairseq.glossary.entry import Entry
from rtv_fairseq.glossary.matching import Glossary, Match
from rtv_fairseq.glossary.spellings import is_counted
from rtv_fairseq.limits import MAX_TERMS, check_term_count
from rtv_fairseq.protected.finder import Finder
from rtv_fairseq.terms.term import Term, locate, occurrences
from rtv_fairseq.text.english import inflections, plurals
from rtv_fairseq.text.words import base_language, fold, uses_spaces

_MOST_TRANSLATIONS = 16  # of one entry, that the search chooses among


class GlossaryTerms:
    def __init__(
        self,
        source_lang: str,
        target_lang: str,
        ranked: Callable[[str, Sequence[str]], Sequence[str]] = lambda _, translations: (
            translations
        ),
        exact: bool = False,
        lenient: bool = False,
    ) -> None:
        """With `exact`, a translation has no form but the one typed.

        With `lenient`, it has all that a translator might choose, whatever the source's grammar.
        """
        self._languages, self._exact, self._lenient = (source_lang, target_lang), exact, lenient
        self._finder = Finder(source_lang, target_lang)
        english = base_language(target_lang) == "en"
        self._inflects = english and not exact
        self._takes_endings = uses_spaces(target_lang) and not (english or exact)
        self._ranked = functools.lru_cache(maxsize=1 << 14)(ranked)

    def _forms(self, translations: Sequence[str], is_verb: bool | None) -> Sequence[str]:
        if not self._inflects:
            return translations
        return [form for text in translations for form in inflections(text, is_verb)]

    def _term(self, match: Match, source: str) -> Term:
        place, translations, is_verb, _ = match
        found = source[place[0] : place[1]]
        # The first is the one that the model reads.
        ranked = self._ranked(found, translations) if len(translations) > 1 else translations
        ranked = ranked if self._lenient else ranked[:_MOST_TRANSLATIONS]
        term = Term("", place, takes_endings=self._takes_endings)
        if fold(found) == fold(ranked[0]):  # a word that is not translated is a name
            return term.with_forms(ranked)
        forms = self._forms(ranked, None if self._lenient else is_verb)
        if self._inflects and not self._lenient and is_counted(source, place):
            forms = [form for text in ranked for form in plurals(text) or [text]]
        return term._replace(capitalizes=not self._exact).with_forms(forms)

    def _merge(
        self, listed: Sequence[Term], matches: Sequence[Match]
    ) -> tuple[list[Term], list[Match]]:
        """The listed terms, and the matches that they leave open.

        A listed term that is a form of a match takes that match's place, and holds for the entry's
        other matches too. So does a longer one that has the form among its words.
        """
        if not listed:
            return [], list(matches)
        terms, open_matches = list(listed), []
        spare = [Counter[str]() for _ in terms]  # what each listed term has stood in for
        for match in matches:
            forms = self._forms(match.translations, None)
            same = [i for i, term in enumerate(listed) if term.text in forms]
            holders = (
                (i, form)
                for i, term in enumerate(listed)
                for form in forms
                if form in term.text and not (i in same and terms[i].place)
                if spare[i][form] < len(list(occurrences(form, term.text)))
            )
            if free := [i for i in same if not terms[i].place]:
                terms[free[0]] = terms[free[0]]._replace(place=match.place)
            elif holder := next(holders, None):
                spare[holder[0]][holder[1]] += 1
            elif same:
                text = listed[same[0]].text
                chosen = (t for t in match.translations if text in self._forms([t], None))
                open_matches.append(match._replace(translations=(next(chosen),)))
            else:
                open_matches.append(match)
        return terms, open_matches

    def find(
        self, glossary: Glossary | None, requests: Sequence[Request], where: Sequence[str]
    ) -> list[list[Match]]:
        """`where` names each request, for the error if it comes to have too many terms."""
        if not glossary:
            return [[]] * len(requests)
        matches = []
        for request, name in zip(requests, where, strict=True):
            matches.append(found := glossary.find(request.source, self._finder.unbreakable))
            check_term_count(len(found), name)
            if len(request.terms) + len(found) > MAX_TERMS:
                listed, left = self._merge(request.terms, found)
                check_term_count(len(listed) + len(left), name)
        return matches

    def _own_matches(self, request: Request) -> tuple[list[Match], list[Term]]:
        """Those of the line's own glossary, and a term for each entry that is part of a word."""
        own = {t.source_text: t for t in request.terms if t.source_text}
        entries = [Entry(t.source_text, f) for t in request.terms if t.source_text for f in t.forms]
        matches = Glossary(entries, self._languages[0]).find(
            request.source, self._finder.unbreakable
        )
        applied = "\t".join(text for match in matches for text in match.translations)
        template = Term("", capitalizes=not self._exact, takes_endings=self._takes_endings)
        return matches, [
            template.with_forms(self._forms(term.forms, None))
            for source, term in own.items()
            if fold(source).removesuffix("s") in fold(request.source)
            if not any(fold(form) in fold(applied) for form in term.forms)
        ]

    def added(self, request: Request, matches: Sequence[Match]) -> Request:
        """The request, with a term for each of its matches. The line's own entries come first."""
        source, terms, reference, barred = request
        if any(term.source_text for term in terms):
            own, loose = self._own_matches(request)
            terms = [term for term in terms if not term.source_text] + loose
            places = [match.place for match in own]
            matches = own + [
                m for m in matches if all(m.place[1] <= a or b <= m.place[0] for a, b in places)
            ]
        elif not matches:
            return request
        if forbidden := {text for match in matches for text in match.forbidden}:
            barred = barred._replace(forbidden=barred.forbidden | forbidden)
        listed, left = self._merge(terms, [match for match in matches if match.translations])
        return Request(source, [*listed, *(self._term(m, source) for m in left)], reference, barred)


def confirmed(matches: Sequence[Match], reference: str) -> list[Term]:
    """The matches that the reference bears out as whole words, spelt as it spells them."""
    candidates = [(match.place, text) for match in matches for text in match.translations]
    terms = {}
    for _ in matches:
        spans = locate([text for _, text in candidates], reference, parts_of_words=False)
        found = [(place, span) for (place, _), span in zip(candidates, spans, strict=True) if span]
        terms = {place: Term(reference[a:b], place) for place, (a, b) in reversed(found)}
        if len(terms) == len(found):
            break
        # A match that was found twice keeps one translation, and frees the other's place.
        candidates = [
            (place, text)
            for place, text in candidates
            if place not in terms or fold(text) == fold(terms[place].text)
        ]
    return [terms[place] for place in sorted(terms)]
