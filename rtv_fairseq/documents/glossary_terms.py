"""From glossary matches to terms: merged with those listed, one translation chosen for each."""

from collections import Counter
from collections.abc import Sequence

from rtv_fairseq.decoding.engine import Engine, Request, SearchOptions
from rtv_fairseq.documents.lines import split_request
from rtv_fairseq.glossary.matching import Glossary, Match
from rtv_fairseq.limits import check_term_count
from rtv_fairseq.terms.term import Term, locate, occurrences
from rtv_fairseq.text.words import fold

_MOST_CANDIDATES = 16  # of one entry's translations, how many the model is asked about


def find_matches(
    glossary: Glossary, requests: Sequence[Request], where: Sequence[str]
) -> list[list[Match]]:
    """`where` names each request, for the error if it comes to have too many terms."""
    matches = [glossary.find(request.source) for request in requests]
    for request, found, name in zip(requests, matches, where, strict=True):
        check_term_count(len(found), name)
        check_term_count(len(request.terms) + len(_merge(request.terms, found)[1]), name)
    return matches


def _merge(listed: Sequence[Term], matches: Sequence[Match]) -> tuple[list[Term], list[Match]]:
    """The listed terms, and the matches that they leave open.

    A listed term that is one of a match's translations takes that match's place, and holds for
    the entry's other matches too. So does a longer one that has the translation among its words.
    """
    terms, open_matches = list(listed), []
    spare = [Counter[str]() for _ in terms]  # what each listed term has stood in for
    for place, translations in matches:
        same = [i for i, term in enumerate(listed) if term.text in translations]
        holders = (
            (i, translation)
            for i, term in enumerate(listed)
            for translation in translations
            if translation in term.text and not (i in same and terms[i].place)
            if spare[i][translation] < len(list(occurrences(translation, term.text)))
        )
        if free := [i for i in same if not terms[i].place]:
            terms[free[0]] = Term(terms[free[0]].text, place)
        elif holder := next(holders, None):
            spare[holder[0]][holder[1]] += 1
        else:
            open_matches.append(Match(place, (listed[same[0]].text,) if same else translations))
    return terms, open_matches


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


def _trials(
    engine: Engine, request: Request, matches: Sequence[Match]
) -> dict[tuple[str, ...], list[Request]]:
    """For each entry in doubt: the first sentence that has it, once with each translation."""
    # The terms are numbers here, which the split carries along to their sentences.
    numbered = [Term(str(i), match.place) for i, match in enumerate(matches)]
    trials: dict[tuple[str, ...], list[Request]] = {}
    for source, terms, _ in split_request(
        engine, Request(request.source, numbered), SearchOptions(), True
    ):
        found = [(matches[int(number)].translations, place) for number, place in terms]
        for entry, place in found:
            if len(entry) > 1 and entry not in trials:
                others = [Term(texts[0], at) for texts, at in found if texts != entry]
                candidates = entry[:_MOST_CANDIDATES]
                trials[entry] = [Request(source, [Term(t, place), *others]) for t in candidates]
    return trials


def _choose_translations(
    engine: Engine, requests: Sequence[Request], matches: Sequence[Sequence[Match]]
) -> list[list[Term]]:
    """A term for each match. Of several translations, a line gets the one that scores best."""
    trials = [
        _trials(engine, request, found) if any(len(m.translations) > 1 for m in found) else {}
        for request, found in zip(requests, matches, strict=True)
    ]
    tried = [trial for line in trials for group in line.values() for trial in group]
    scores = iter(engine.suitability(tried) if tried else ())
    terms = []
    for found, line in zip(matches, trials, strict=True):
        best = {}
        for entry, group in line.items():
            group_scores = [next(scores) for _ in group]
            best[entry] = entry[group_scores.index(max(group_scores))]
        terms.append([Term(best.get(entry, entry[0]), place) for place, entry in found])
    return terms


def with_matches(
    engine: Engine, requests: Sequence[Request], matches: Sequence[Sequence[Match]]
) -> list[Request]:
    """The requests, with a term for each of their glossary matches."""
    merged = [_merge(r.terms, found) for r, found in zip(requests, matches, strict=True)]
    chosen = _choose_translations(engine, requests, [left for _, left in merged])
    return [
        request._replace(terms=[*listed, *more])
        for request, (listed, _), more in zip(requests, merged, chosen, strict=True)
    ]
