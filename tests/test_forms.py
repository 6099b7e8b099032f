"""A term is a set of forms: the search places one, says where, and keeps barred ones out."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_search import liking
from toy import ROOT, fairseq, lines, rtv, translations, write

from rtv_fairseq import RtvError, Translator
from rtv_fairseq.documents.fitting import fitted
from rtv_fairseq.engines.engine import SearchOptions
from rtv_fairseq.engines.request import Request, Translation
from rtv_fairseq.terms.barred import Barred
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text import english
from rtv_fairseq.text.files import read_lines

FORM = st.sampled_from(["cat", "cats", "cat food", "dog", "sea bird", "𩸽", "3", "(x)"])


@given(st.lists(st.lists(FORM, min_size=1, max_size=4), max_size=5), st.sampled_from([1, 3]))
def test_each_term_lands_in_one_of_its_forms_and_a_place_of_its_own(babbling, listed, beam):
    (result,) = babbling.translate_untagged([Request.of("猫と犬。鳥。", listed, "case")], beam)
    for forms, (start, end) in zip(listed, result.places, strict=True):
        assert result.text[start:end] in forms
        assert not (
            result.text[start - 1 : start].isalnum() or result.text[end : end + 1].isalnum()
        )
    covered = [at for place in result.places for at in range(*place)]
    assert len(covered) == len(set(covered))


@pytest.mark.parametrize("beam", [1, 4])
@pytest.mark.parametrize("forms", [["rebuild", "rebuilt"], ["rebuilding", "reborn", "rebuilt"]])
def test_the_model_takes_the_form_that_fits(bundled, forms, beam):
    (output,) = bundled.translate(["門は江戸時代に再建された。"], [[forms]], beam=beam)
    assert output == "The gate was rebuilt in the Edo period."


@pytest.mark.parametrize("beam", [1, 2])
def test_a_barred_form_is_not_written_but_a_longer_word_and_a_term_may_be(beam, monkeypatch):
    engine = Translator().engine
    liking(engine, monkeypatch, {"garden": 30, "the": 20})

    def gardens(*terms, **more):
        request = Request("山", list(map(Term, terms)), **more)
        return engine.translate([request], SearchOptions(beam))[0].text.split().count("garden")

    assert gardens() > 0 == gardens(barred=Barred(frozenset({"garden"})))
    assert gardens(barred=Barred(frozenset({"gar"}))) == gardens()
    assert gardens("stone garden", barred=Barred(frozenset({"garden"}))) == 1


def test_only_a_term_that_takes_endings_may_grow(monkeypatch):
    engine = Translator().engine
    ending, step = engine.assets.target.pieces.index("s"), engine.runner.step

    def eager(*arguments):
        (pieces, terms), cache = step(*arguments)
        pieces[:], terms[:] = 0, 99
        pieces[..., ending] = 50
        return [pieces, terms], cache

    monkeypatch.setattr(engine.runner, "step", eager)
    requests = [Request("山", [Term("Berg", takes_endings=may)]) for may in (True, False)]
    grown, closed = (result.text for result in engine.translate(requests, SearchOptions()))
    assert grown.startswith("Bergs") and re.match(r"Berg\b", closed)


@pytest.mark.parametrize(
    ("term", "is_verb", "expected"),
    [
        ("battery", False, {"battery", "batteries"}),
        ("bill of lading", False, {"bill of lading", "bills of lading"}),
        ("thermocouple", False, {"thermocouple", "thermocouples"}),
        ("to shut down", True, {"shut down", "shuts down", "shutting down"}),
        ("gizmo", False, {"gizmo", "gizmos"}),
        ("QuickPump", None, {"QuickPump"}),
        ("Safety Valve", False, {"Safety Valve"}),
    ],
)
def test_english_forms(term, is_verb, expected):
    assert set(english.inflections(term, is_verb)) == expected


@pytest.mark.parametrize(
    ("before", "form", "expected"),
    [
        ("It is a ", "electric shock", "It is an "),
        ("It is an ", "unit", "It is a "),
        ("A ", "hour meter", "An "),
        ("It has a ", "LED", "It has an "),
        ("It has a ", "8 mm bolt", "It has an "),
        ("See the ", "the Sanmon", "See "),
        ("Use type A ", "inlet", "Use type A "),
    ],
)
def test_the_article_suits_the_term(before, form, expected):
    given_text = Translation(f"{before}{form}.", 0, [(len(before), len(before + form))])
    result = fitted(given_text, [Term(form)], english=True)
    assert (result.text, result.text[slice(*result.places[0])]) == (f"{expected}{form}.", form)


def test_exact_terms_and_listed_terms_stay_as_typed(tmp_path):
    source = write(tmp_path / "in.ja", ["3つのバルブを見た。", "バルブは古い。"])
    glossary = "--glossary", write(tmp_path / "g.csv", ["バルブ,valve"])
    listed = "--rtv-file", write(tmp_path / "terms.tsv", ["valve", "valve"])

    def forms(*flags):
        return re.findall("(?i)valves?", rtv("translate", source, *flags).stdout)

    assert forms(*glossary)[0] == "valves"
    assert forms(*glossary, "--exact-terms") == forms(*listed) == ["valve", "valve"]


def test_a_glossary_term_opens_a_sentence_with_a_capital_but_a_name_does_not_change(babbling):
    glossary = {"弁": "valve", "端末": "iPhone"}
    for output in babbling.translate(["弁。", "弁、弁", "端末。"], glossary=glossary):
        assert not re.match(r"\W*valve", output) and "IPhone" not in output


def test_alternatives_in_json_lines_through_every_command(
    data, checkpoints, corpus, kind, tmp_path
):
    sources, references = corpus / "test.ja", corpus / "test.en"
    words = [line.split()[1] for line in read_lines(references)]
    terms = write(tmp_path / "terms.jsonl", [json.dumps([[f"{w}-like", w]]) for w in words])
    generated = fairseq("generate", data, "--path", checkpoints[kind], "--rtv-file", terms)
    outputs = write(tmp_path / "output.en", translations(generated))
    assert all(word in line for word, line in zip(words, read_lines(outputs), strict=True))
    scores = rtv("score", references, "--ref", references, "--rtv-file", terms, "--json").stdout
    assert json.loads(scores)["consistency"] == 1
    ordered = rtv("order", sources, "--rtv-file", terms, "--data", data).stdout
    assert list(map(json.loads, lines(ordered))) == list(map(json.loads, read_lines(terms)))


def test_too_many_alternatives_are_refused(bundled):
    with pytest.raises(RtvError, match="source 1: a term has 65 alternatives"):
        bundled.translate(["門"], [[[f"gate {n}" for n in range(65)]]])


def test_the_networks_work_is_linear_in_matches_and_bounded_in_forms(monkeypatch):
    translator, rows = Translator(threads=1), []
    step = translator.engine.runner.step
    monkeypatch.setattr(
        translator.engine.runner, "step", lambda *call: rows.append(len(call[0][0])) or step(*call)
    )
    (source,) = read_lines(ROOT / "tests" / "cases" / "alt40.ja")
    glossary = translator.glossary(ROOT / "tests" / "cases" / "alt16.tsv")
    (output,) = translator.translate([source], glossary=glossary)
    matches = glossary.find(source)
    assert len(matches) == 40 and all(len(match.translations) == 16 for match in matches)
    assert sum(rows) < 30 * len(matches)  # spelling every form would take hundreds for each
    assert any(text in output for text in matches[0].translations)
