"""`rtv check`."""

import json

import pytest
from toy import ROOT, assert_refused, rtv, write

from rtv_fairseq.checks.checker import Checker
from rtv_fairseq.documents.glossary_terms import GlossaryTerms
from rtv_fairseq.engines.request import Request
from rtv_fairseq.glossary.entry import Entry
from rtv_fairseq.glossary.matching import Glossary
from rtv_fairseq.glossary.status import FORBIDDEN

CASES = ROOT / "tests" / "cases"
ENTRIES = [Entry("弁", "valve"), Entry("安全弁", "safety valve"), Entry("弁", "cock", FORBIDDEN)]


def kinds(source, target, languages=("ja", "en"), entries=ENTRIES):
    terms, request = GlossaryTerms(*languages, lenient=True), Request(source)
    (matches,) = terms.find(Glossary(entries, languages[0]), [request], ["case"])
    return [f.kind for f in Checker(*languages)(terms.added(request, matches), target, 1).findings]


@pytest.mark.parametrize(
    ("source", "right", "wrong", "kind"),
    [
        ("弁を見た。", "Valves were seen.", "I saw the bivalve.", "missing-term"),
        ("弁と安全弁", "Valve and safety valve", "The one safety valve", "missing-term"),
        ("弁を見た。", "I saw the valve.", "I saw the valve (cocks).", "forbidden-term"),
        ("弁を見た。", "I saw the valve.", "I saw the valve valve.", "repeated-term"),
        ("費用は3億5000万円だ。", "It costs ¥350,000,000.", "It costs 3.5 million yen.", "number"),
        ("令和6年4月1日に開く。", "It opens on 1 April 2024.", "It opens on 1 May 2024.", "number"),
        ("気温は-5℃だ。", "It is minus 5 °C.", "It is 5°C outside.", "number"),
        ("門は3つある。", "There are three gates.", "There are some gates.", "number"),
        ("門がある。", "There is one gate.", "There are 12 gates.", "number"),
        ("幅は450mmだ。", "It is 450 millimetres wide.", "It is 450 m wide.", "unit"),
        ("30分間待つ。", "Wait for thirty minutes.", "Wait for 30 seconds.", "unit"),
        (
            "a@example.orgに送る。",
            "Send it to a@example.org.",
            "Send it to a@example.com.",
            "address",
        ),
        ("%sを%d回送る。", "Send %s %d times.", "%d times, send %s.", "placeholder"),
        ("{0}を{1}に送る。", "To {1}, send {0}.", "Send {0} to {0}.", "placeholder"),
        ("<b>門</b>を見る。", "See the <b>gate</b>.", "See the </b>gate<b>.", "tag"),
        ("門を見る。", "See the gate.", "See the <br/>gate.", "tag"),
        ("再使用できません。", "It is unusable.", "It is used again.", "negation"),
        ("開けなければならない。", "You must open it.", "You must open it.", None),
        ("扉を開けてください。", "Open the door.", "Do not open the door.", "negation"),
        ("扉を開ける。", "Open the door.", " ", "empty"),
        ("扉を開ける。", "Open the door.", "扉を開ける。", "untranslated"),
        (
            "電源を切り、扉を開けて、内部を清掃します。",
            "Turn off the power, open the door and clean inside.",
            "Clean it.",
            "short",
        ),
    ],
)
def test_each_kind(source, right, wrong, kind):
    assert kinds(source, right) == []
    assert kinds(source, wrong) == [kind] * bool(kind)


@pytest.mark.parametrize(
    ("languages", "source", "right", "wrong", "expected"),
    [
        (
            ("en", "de"),
            "The valve holds 1,250.5 kg.",
            "Des Ventils Last: 1.250,5 kg.",
            "Es hält 1,250 g nicht.",
            ["missing-term", "number", "negation"],
        ),
        (
            ("en", "ja"),
            "Do not open the 3 valves.",
            "三つの弁を開けないでください。",
            "4つの扉を開けてください。",
            ["missing-term", "number", "negation"],
        ),
    ],
)
def test_other_languages(languages, source, right, wrong, expected):
    entries = [Entry("valve", "Ventil"), Entry("valve", "弁")]
    assert kinds(source, right, languages, entries) == []
    assert kinds(source, wrong, languages, entries) == expected


def test_the_planted_errors_are_found():
    flags = "--glossary", CASES / "qa.csv", "--json"
    result = rtv("check", CASES / "qa.ja", CASES / "qa.en", *flags, check=False)
    found = json.loads(result.stdout)
    assert result.returncode == 1 and {each["line"] for each in found} == {2, 3, 4, 5, 6}
    assert all(each.keys() == {"line", "kind", "message"} for each in found)


def test_a_bilingual_file(tmp_path):
    assert rtv("check", CASES / "memory.tmx", "--json").stdout == "[]\n"
    units = [
        ('<g id="1">門</g>を見た。', 'I saw the <g id="1">gate</g>.'),
        ('寺<x id="1"/>を見た。', "I saw the temple."),
        ('<g id="1">門</g>を見た。', 'He saw the <g id="1">door</g>.'),
        ("庭を見た。", ""),
    ]
    body = [
        "<trans-unit><source>{}</source><target>{}</target></trans-unit>".format(*u) for u in units
    ]
    head = '<xliff version="1.2"><file source-language="ja" target-language="en"><body>'
    path = write(tmp_path / "job.xlf", [head, *body, "</body></file></xliff>"])
    printed = rtv("check", path, check=False).stdout.splitlines()
    assert [line.split(": ")[:2] for line in printed] == [
        [f"{path}:{line}", kind] for line, kind in ((3, "tag"), (4, "inconsistent"), (5, "empty"))
    ]


def test_files_of_unequal_length_are_refused(tmp_path):
    result = rtv("check", CASES / "qa.ja", write(tmp_path / "one", ["a"]), check=False)
    assert_refused(result, "one has 1 line", "qa.ja has 8")


def test_translate_ends_with_the_count_that_check_would_give(tmp_path):
    source = write(
        tmp_path / "in.ja",
        ["門は再建された。", "ガスケットは再使用できません。", "ねじを締めすぎないでください。"]
        * 2,
    )
    said = rtv("translate", source, "-o", tmp_path / "out.en").stderr
    found = json.loads(rtv("check", source, tmp_path / "out.en", "--json", check=False).stdout)
    doubted = len({each["line"] for each in found})
    assert said.startswith(f"The checks doubt {doubted} of 6 lines") if doubted else not said
