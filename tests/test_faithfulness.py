"""Numbers, addresses and placeholders come out as they went in, whatever the model."""

import json
import re
from decimal import Decimal

import kanjize
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy import ROOT, lines, rtv

from rtv_fairseq.protected.finder import Finder
from rtv_fairseq.text.files import read_lines

WIDE = str.maketrans("0123456789,.", "０１２３４５６７８９，．")
NUMBER_WORDS = re.compile(
    r"(?i)\b(two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|hundred|thousand|million)\b"
)
# These need a model that has seen instructions.
BEYOND_THE_MODEL = {"first word"}


def cases(name):
    for line in read_lines(ROOT / "tests" / "cases" / name):
        case = json.loads(line)
        marks = [pytest.mark.xfail(strict=True)] * (case["kind"] in BEYOND_THE_MODEL)
        yield pytest.param(case, id=case["kind"], marks=marks)


def assert_holds(case, output):
    assert all(re.search(pattern, output) for pattern in case["must"]), output
    assert not any(re.search(pattern, output) for pattern in case.get("must_not", [])), output


@pytest.mark.parametrize("case", [*cases("faithful.jsonl"), *cases("grammar.jsonl")])
def test_cases(bundled, case):
    terms, glossary = [case.get("terms", [])], case.get("glossary")
    assert_holds(case, bundled.translate([case["source"]], terms, glossary=glossary)[0])


def test_the_command_and_a_beam_keep_the_same():
    listed = [param.values[0] for param in cases("faithful.jsonl")]
    listed = [case for case in listed if "terms" not in case]
    result = rtv("translate", "--beam", 4, stdin="".join(f"{c['source']}\n" for c in listed))
    for case, output in zip(listed, lines(result.stdout), strict=True):
        assert_holds(case, output)


@st.composite
def numbers(draw):
    """As Japanese writes one, and a pattern for its value in English."""
    n = draw(st.integers(101, 999_999))
    written = draw(st.sampled_from([str(n), f"{n:,}", f"{n:,}".translate(WIDE)]))
    if draw(st.booleans()) and n % 1000:
        written = kanjize.number2kanji(n)
    return f"{written}個", rf"{n}|{n:,}"


@st.composite
def measures(draw):
    amount = draw(st.sampled_from(["", "-", "±"])) + str(Decimal(draw(st.integers(1, 9999))) / 100)
    unit = draw(st.sampled_from(["mm", "kg", "mL", "MPa", "℃", "%", "kHz", "N·m"]))
    space = draw(st.sampled_from(["", " "]))
    return amount + space + unit, rf"{re.escape(amount)} ?{unit}"


LITERALS = st.sampled_from(
    ["%s", "%d", "%.2f", "%1$s", "{0}", "{name}", "${HOME}", "{{n}}", "<br/>", "v2.10.3", "👩‍🔧"]
    + ["a_b@example.org", "https://example.org/a?b=1#c", r"C:\Temp\log.txt", "--dry-run", "get()"]
).map(lambda text: (text, re.escape(text)))


@given(st.lists(numbers() | measures() | LITERALS, min_size=1, max_size=5), st.sampled_from([1, 3]))
def test_an_untrained_model_keeps_each_and_adds_no_number(babbling, items, beam):
    source = "門は" + "と".join(written for written, _ in items) + "である。"
    (rest,) = babbling.translate([source], beam=beam)
    unnumbered = "%s|%d|%\\.2f"
    assert re.findall(unnumbered, rest) == re.findall(unnumbered, source)
    for _, pattern in sorted(items, key=lambda item: -len(item[0])):
        whole = rf"(?<![\d±])(?<!\d[.,])(?<!(?<!\w)-)(?:{pattern})(?![\d%℃]|[.,]\d)"
        rest, found = re.subn(whole, " ", rest, count=1)
        assert found, (pattern, rest)
    assert not re.search(r"\d", rest) and not NUMBER_WORDS.search(rest), rest


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("3億5000万円", ["350 million yen"]),
        ("1.15億", ["115 million"]),
        ("2兆3456億7890万", ["2,345,678,900,000"]),
        ("3〜5万人", ["30,000 to 50,000"]),
        ("3万km", ["30,000 km"]),
        ("10 ～ 20 mm", ["10 to 20 mm"]),
        ("-10～+40℃", ["-10 to +40℃"]),
        ("マイナス5度", ["-5 degrees"]),
        ("3分の2", ["two-thirds"]),
        ("2割5分", ["25%"]),
        ("1時間半", ["1.5 hours"]),
        ("午後3時15分", ["3:15 p.m."]),
        ("令和元年5月1日", ["May 1, 2019"]),
        ("昭和六十四年", ["1989"]),
        ("慶長5年（1600年）", ["1600"]),
        ("応徳3年11月（1086年）", ["November 1086"]),
        ("2003年（平成15年）4月", ["April 2003"]),
        ("大治4年7月7日（1129年7月24日）", ["July 24, 1129"]),
        ("同7年（1621年）", ["1621"]),
        ("令和6（2024）年", ["2024"]),
        ("天正4-7年（1576-1579年）", ["1576 to 1579"]),
        ("2024年（2023年）", ["2024", "2023"]),
        ("九条家の三人（?-1636）", ["three", "1636"]),
        ("平成15年度から18年度", ["2003", "2006"]),
        ("第3章と007号", ["third", "007"]),
        ("バージョン1.2.3", ["1.2.3"]),
        ("九州の四季、一般の十分な統一、千葉の八百屋", []),
        ("数十人と二三日", []),
    ],
)
def test_what_a_japanese_number_says(source, expected):
    assert [item.term.text for item in Finder("ja", "en").find(source)] == expected


@pytest.mark.parametrize(
    ("languages", "source", "expected"),
    [
        (("en", "de"), "It weighs 1,234.5 in all", ["1.234,5"]),
        (("en", "de"), "Use -0.75 MPa or 450mm", ["-0,75 MPa", "450mm"]),
        (("de", "en"), "Etwa 2,5 Millionen Ventile", ["2.5 million"]),
        (("en", "de"), "Run my_tool --fast on v1.2 now", ["my_tool", "--fast", "v1.2"]),
        (("ru", "en"), "Откройте Visual Studio сейчас", ["Visual Studio"]),
    ],
)
def test_other_languages(languages, source, expected):
    finder = Finder(*languages)
    assert [item.term.text for item in finder.find(source)] == expected


def test_a_glossary_entry_cannot_break_an_address_or_a_number(bundled):
    glossary = {"docs": "documents", "三": "Mitsu"}
    (output,) = bundled.translate(
        ["三百五十人がhttps://example.org/docsを見た。"], glossary=glossary
    )
    assert "350" in output and "https://example.org/docs" in output
    assert "documents" not in output and "Mitsu" not in output


def test_a_listed_term_that_holds_a_number_stands_for_it(bundled):
    (output,) = bundled.translate(["1600年の戦いで勝った。"], [["battle of 1600"]])
    assert output.count("1600") == 1
