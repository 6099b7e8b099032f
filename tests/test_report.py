import os
import shutil

import pytest
from playwright.sync_api import sync_playwright
from toy import ROOT, assert_refused, rtv, write

MARKUP = "<img src=x onerror=\"document.title='run'\"></mark>{{ 7 * 7 }}"


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def report(browser, folder, rows, with_references=True):
    source, output, terms, reference = (
        write(folder / name, column)
        for name, column in zip(
            ("in.ja", "out.en", "t.tsv", "ref.en"), zip(*rows, strict=True), strict=True
        )
    )
    flags = ["--glossary", write(folder / "g.csv", ["池がある,pond"])]
    flags += ["--ref", reference] if with_references else []
    rtv("report", source, output, "--rtv-file", terms, *flags, "-o", folder / "report.html")
    page, requested = browser.new_page(), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto((folder / "report.html").as_uri())
    assert requested == [page.url]
    return page


ROWS = [
    ("寺の庭を見た。", "I saw the Temple garden.", "temple\tgarden", "I saw the temple garden."),
    ("門は古い。", "The door is old.", "gate", "The gate is old."),
    ("池がある。", "A pond, a pond.", "pond", "There is a pond."),
    (MARKUP, f"A door {MARKUP}", f"gate\t{MARKUP}", MARKUP),
]


def test_the_page(browser, tmp_path):
    page = report(browser, tmp_path, ROWS)

    def texts(selector):
        return page.locator(selector).all_inner_texts()

    figures = dict(zip(texts("dt"), texts("dd"), strict=True))
    assert (figures["Consistency"], figures["Terms"]) == ("0.500", "6")
    assert float(figures["BLEU"]) > float(figures["Final score"])
    assert texts("#s1 .source mark") == ["寺", "庭"]
    assert texts("#s1 .output mark.met") == ["Temple", "garden"]
    assert texts("#s2 mark.missed") == ["門", "gate"]
    assert texts("#s3 .source mark") == ["池がある"]
    assert texts("#s3 .output mark.repeated") == ["pond", "pond"]
    assert texts("td") == ["gate", "2", "2", "2 4"]
    assert texts("#s4 .output mark") == [MARKUP]
    assert page.locator("img").count() == 0

    for label, shown in (
        ("missed term", ["2", "4"]),
        ("repeated term", ["3"]),
        ("All", list("1234")),
    ):
        page.get_by_label(label).check()
        assert texts("article:visible > span") == shown


def test_findings_from_a_glossary_alone_each_have_a_filter(browser, tmp_path):
    cases = ROOT / "tests" / "cases"
    flags = "--glossary", cases / "qa.csv", "-o", tmp_path / "report.html"
    rtv("report", cases / "qa.ja", cases / "qa.en", *flags)
    (page := browser.new_page()).goto((tmp_path / "report.html").as_uri())
    for label, shown in (("any finding", "23456"), ("missed term", "2346"), ("wrong number", "5")):
        page.get_by_label(label).check()
        assert page.locator("article:visible > span").all_inner_texts() == list(shown)
    assert page.locator("#s5 mark.wrong").all_inner_texts() == ["0.75 MPa", "7.5 MPa"]


def test_ten_thousand_sentences_without_references(browser, tmp_path):
    page = report(browser, tmp_path, [ROWS[0]] * 9_999 + [ROWS[1]], with_references=False)
    assert "BLEU" not in page.locator("dl").inner_text()
    page.locator("#show-missing-term").check()
    assert page.locator("#s10000").is_visible()
    assert not page.locator("#s1").is_visible()


def test_files_of_unequal_length_are_refused(tmp_path):
    one, two = write(tmp_path / "one", ["a"]), write(tmp_path / "two", ["a", "b"])
    result = rtv("report", one, two, "--rtv-file", one, "-o", tmp_path / "r.html", check=False)
    assert_refused(result, "two has 2 lines", "one has 1")
