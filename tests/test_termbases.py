"""Termbases as their tools export them, and terms that are forbidden."""

import datetime
import json
import re

import pytest
from test_glossary import read_entries
from test_search import liking
from toy import ROOT, assert_refused, fairseq, lines, rtv, translations, write

from rtv_fairseq import RtvError, Translator
from rtv_fairseq.glossary.matching import Glossary
from rtv_fairseq.terms.barred import Barred
from rtv_fairseq.text.cell_formats import as_shown

CASES = ROOT / "tests" / "cases"


def found(path, source="門を見た。寺を見た。接地線と京都とポンプ。", **options):
    matches = Glossary.of(path, "ja", "en", **options).find(source)
    return [" ".join([*m.translations, *(f"not {text}" for text in m.forbidden)]) for m in matches]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("deepl.csv", ["portal", "monastery"]),
        ("deepl-multilingual.csv", ["Sanmon"]),
        ("memoq.csv", ["portal", "monastery"]),
        ("category-first.csv", ["Sanmon"]),
        ("semicolons-in-cells.csv", ["Sanmon; gate", "tera; temple"]),
        ("status.csv", ["grounding conductor not ground wire"]),
        ("forbidden.csv", ["portal not gate"]),
        ("dct.tbx", ["portal not gate"]),
        ("phrase.tbx", ["portal not gate"]),
        ("not-recommended.tbx", ["portal not gate"]),
        ("euc-jp.csv", ["Kyoto City"]),
        ("memory.tmx", ["pump"]),
    ],
)
def test_cases(name, expected):
    assert found(CASES / name) == expected


@pytest.mark.parametrize(
    "content",
    [
        "Our terms,,,\n,,,\n門,portal,JA,EN\n寺,monastery,JA,EN",
        "sep=,\n門,portal,JA,EN\n寺,monastery,JA,EN",
        "English,Japanese,checked,shared\nportal,門,OK,no\nmonastery,寺,OK,no",
        'ja,en,note\n門,portal,"a;b\nc;d"\n寺,monastery,e;f',
    ],
)
def test_what_stands_round_the_entries_changes_nothing(tmp_path, content):
    assert found(write(tmp_path / "g.csv", [content])) == ["portal", "monastery"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("EN,JA,portal,門\nEN,JA,monastery,寺", "every row names its languages"),
        ("ja,forbidden\n門,TRUE", "no column for en"),
    ],
)
def test_a_first_row_that_only_looks_like_a_header(tmp_path, content, words):
    with pytest.raises(RtvError, match=f"line 1: .*{words}"):
        found(write(tmp_path / "g.csv", [content]))


MULTITERM = """<mtf><conceptGrp><concept>1</concept>
<languageGrp><language type="Japanese" lang="JA"/><termGrp><term>門</term></termGrp></languageGrp>
<languageGrp><language type="English"/><termGrp><term>portal</term></termGrp>
<termGrp><term>gate</term><descripGrp><descrip type="Status">Do not use</descrip></descripGrp>
</termGrp></languageGrp></conceptGrp></mtf>"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("multiterm.xml", MULTITERM),
        (
            "multiterm.tsv",
            "Japanese\tStatus\tEnglish\tStatus\tEnglish\tStatus\n門\tDeprecated\tgate\tObsolete\tportal\t",
        ),
        (
            "memoq.csv",
            "Entry_ID,Japanese,Term_Info,English_United_Kingdom,Term_Info,English_United_Kingdom,Term_Info\n"
            "0,門,NonTerm,gate,CaseInsense;NonTerm,portal,HalfPrefix",
        ),
        (
            "phrase.csv",
            "CID,ja,status,forbidden,de,status,forbidden,en,status,forbidden,preferred\n"
            "c1,門,Approved,FALSE,Tor,New,TRUE,gate,Approved,TRUE,FALSE\n"
            "c1,,,,,,,portal,Approved,FALSE,TRUE\nc1,,,,,,,door,New,FALSE,FALSE",
        ),
        ("weblate.csv", "location,source,target,id,flags\n,門,gate,,forbidden\n,門,portal,,"),
        (
            "google.csv",
            "de,en,ja,pos,description,status\nTor,portal,門,noun,,\nTür,gate,門,noun,,rejected",
        ),
        (
            "a.utx",
            "#UTX 1.20\n#src:ja\ttgt:en\tpos\tterm status\n門\tportal\tnoun\tapproved\n"
            "#門\tdoor\n門\tgate\tnoun\tforbidden\n門\tentry\tnoun\tnon-standard",
        ),
        ("own.csv", "用語,訳語,禁止訳語\n門,portal,gate"),
        ("bare.csv", "門,portal,推奨\n門,gate,非推奨"),
    ],
)
def test_each_tools_way_to_forbid_a_term(tmp_path, name, content):
    assert found(write(tmp_path / name, [content])) == ["portal not gate"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "建物,門,Sanmon\n建物,寺,tera",
            r"line 1: columns 1 \('建物'\) and 2 \('門'\) could each be ja",
        ),
        ("門,Tor,Sanmon\n寺,Tempel,tera", "columns 2 .* and 3 .* could each be en.*--columns"),
        ("ja,en,status\n門,gate,perhaps", "line 2: the status 'perhaps'"),
        ("門,Tor,JA,DE", "no entries from ja to en"),
        ((CASES / "quote.tsv").read_text("utf-8"), "line 3: a quotation mark"),
    ],
)
def test_what_is_not_certain_is_refused(tmp_path, content, message):
    with pytest.raises(RtvError, match=message):
        found(write(tmp_path / "g.csv", [content]))


@pytest.mark.parametrize("columns", ["2,4", "見出し,Ours"])
def test_the_user_may_name_the_columns(tmp_path, columns):
    path = write(tmp_path / "g.csv", ["分野,見出し,Theirs,Ours", "建物,門,gate,Sanmon"])
    assert "Sanmon" in rtv("translate", "--glossary", path, "--columns", columns, stdin="門").stdout
    assert_refused(rtv("translate", "--glossary", path, "--columns", "a,b", check=False), "a, b")


def test_a_glossary_that_matches_nothing_says_so():
    result = rtv("translate", "--glossary", CASES / "memoq.csv", stdin="山がある。\n")
    assert "No entry matched" in result.stderr and "'English_United_States'" in result.stderr
    assert "No entry" not in rtv("translate", "--glossary", CASES / "memoq.csv", stdin="門").stderr


def test_cells_are_read_as_excel_shows_them(caplog):
    expected = {"門": "main gate", "寺": "Buddhist temple", "五割": "50%", "七夕": "7-Jul"}
    assert dict(read_entries(CASES / "cells.xlsx", "ja", "en")) == expected | {
        "真": "TRUE",
        "庭": "garden",
        "塔": "pagoda",
        "川": "0",
    }
    assert "#N/A" in caplog.text


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (-1234.5, "#,##0.00", "-1,234.50"),
        (7, "000", "007"),
        (2.5, '0.0#" mm"', "2.5 mm"),
        (1500, "[$¥-411]#,##0", "¥1,500"),
        (datetime.datetime(2024, 3, 5, 14, 7), "yyyy/m/d h:mm AM/PM", "2024/3/5 2:07 PM"),
        (1500, "0.0E+00", None),
    ],
)
def test_number_formats(value, number_format, shown):
    assert as_shown(value, number_format) == shown


@pytest.mark.parametrize("name", ["wmt23.term.proper", "wmt25.jsonl"])
def test_a_lines_pairs_are_its_own_glossary(tmp_path, name):
    source = write(tmp_path / "in.ja", ["門は再建された。", "門と庭は広い。"])
    first, second = lines(rtv("translate", source, "--rtv-file", CASES / name).stdout)
    assert first.endswith("Sanmon was rebuilt.")
    assert re.search("(?i)yard|garden", second) and "Sanmon" not in second


def test_a_pair_whose_source_is_not_in_its_line_is_not_forced(bundled):
    assert bundled.translate(["門は古い。"], [{"庭": "yard"}]) == bundled.translate(["門は古い。"])


def test_a_term_file_in_windows_1252(tmp_path):
    result = rtv("translate", "--rtv-file", CASES / "cp1252.tsv", stdin="測る。\n")
    assert "Young’s modulus" in result.stdout


@pytest.mark.parametrize("beam", [1, 3])
def test_no_form_of_a_forbidden_term_is_written_where_its_source_is(beam, tmp_path, monkeypatch):
    translator = Translator(beam=beam)
    liking(translator.engine, monkeypatch, {"temples": 30, "Temple": 29, "temple": 28, "the": 20})
    glossary = translator.glossary(
        write(tmp_path / "g.csv", ["ja,en,status", "寺,temple,forbidden"])
    )
    for source, allowed in (
        ("寺を見た。", False),
        ("<b>寺</b>を見た。", False),
        ("山を見た。", True),
    ):
        assert ("temple" in translator.translate([source], glossary=glossary)[0].lower()) == allowed


def test_avoid_holds_in_fairseqs_commands(data, corpus, checkpoints, kind, tmp_path):
    flags = "--path", checkpoints[kind]
    assert "cat" in " ".join(translations(fairseq("generate", data, *flags)))
    terms = write(tmp_path / "terms.jsonl", [json.dumps({"avoid": ["Cat"]})] * 11)
    outputs = translations(fairseq("generate", data, *flags, "--rtv-file", terms))
    assert all(outputs) and not re.search(r"\bcats?\b", " ".join(outputs))


def test_a_forbidden_term_is_found_with_an_ending_and_without_spaces():
    def violations(language, term, text):
        barred = Barred(forbidden=frozenset([term])).in_language(language)
        return [text[a:b] for a, b in barred.violations(text, [])]

    assert violations("de", "Ventil", "Die Ventile, kein Ventilator") == ["Ventil"]
    assert violations("ja", "バルブ", "このバルブです") == ["バルブ"]
    assert violations("en", "pump", "Pumps, no pumpkin") == ["Pumps"]
