import re

import pytest
from lxml import etree
from toy import ROOT, assert_refused, rtv, write

VERSION_1 = """<?xml version="1.0" encoding="UTF-8"?>
<!-- kept -->
<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
<file original="a" source-language="ja-JP" datatype="html"><body>
<trans-unit id="plain"><source>寺を見た。</source><note>keep me</note></trans-unit>
<trans-unit id="done"><source>寺</source><target state="final">Old text</target></trans-unit>
<group translate="no"><trans-unit id="locked"><source>寺</source></trans-unit></group>
<trans-unit id="tags"><source><x id="0"/>彼は\
<g id="1">古い<g id="2">寺</g></g>で<ph id="3">{n}</ph>を\
<bpt id="4">&lt;b&gt;</bpt>門<ept id="4">&lt;/b&gt;</ept>に置いた。</source><target/></trans-unit>
<trans-unit id="segments"><source>寺。門。</source><seg-source><mrk mtype="seg" mid="1">寺。</mrk> \
<mrk mtype="seg" mid="2">門。</mrk></seg-source>\
<target><mrk mtype="seg" mid="1">Old text</mrk> <mrk mtype="seg" mid="2"/></target></trans-unit>
</body></file></xliff>"""
VERSION_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="ja">
<file id="f"><unit id="u">
<segment id="whole"><source><pc id="1">寺を見た。門も見た。</pc></source></segment>
<ignorable><source> </source></ignorable>
<segment id="done"><source>寺</source><target>Old text</target></segment>
<segment id="tags"><source>彼は<sc id="2"/>門<ec startRef="2"/>の前で<ph id="3"/>と\
<mrk id="4" translate="no">山田</mrk>に会った。</source></segment>
<segment id="long"><source><pc id="5">{}</pc>門を見た。</source></segment>
</unit></file></xliff>""".format("彼は山の上の寺を見た。" * 20)


@pytest.fixture(scope="module")
def translated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("xliff")
    glossary = write(folder / "g.tsv", ["寺\tR&D <temple>", "門\tGATE"])

    def translate(document):
        source = write(folder / "in.xlf", [document])
        rtv("translate", source, "--glossary", glossary, "-o", folder / "out.xlf")
        return etree.parse(folder / "out.xlf")

    return translate


def target(tree, name):
    return tree.find(f".//*[@id='{name}']/{{*}}target")


def text(element):
    return "".join(element.itertext())


def tags(element):
    return sorted((e.tag, sorted(e.attrib.items())) for e in element.iterdescendants())


def test_version_1(translated):
    tree = translated(VERSION_1)
    assert tree.getroot().getprevious().text == " kept "
    assert tree.find("{*}file").get("target-language") == "en"
    assert "R&D <temple>" in text(plain := target(tree, "plain"))
    assert plain.getnext().text == "keep me"
    assert (text(target(tree, "done")), target(tree, "done").get("state")) == ("Old text", "final")
    assert target(tree, "locked") is None

    tagged = target(tree, "tags")
    assert tags(tagged) == tags(tagged.getprevious())
    assert (tagged.text or "", tagged[0].get("id")) == ("", "0")
    assert text(tagged.find("{*}g/{*}g")).count("R&D <temple>") == text(tagged).count("R&D") == 1
    assert tagged.find("{*}ph").text == "{n}"
    assert "GATE" in tagged.find("{*}bpt").tail
    assert tagged.find("{*}bpt").getnext() is tagged.find("{*}ept")
    assert text(tagged).isascii()

    old, new = target(tree, "segments")
    assert (old.text, "GATE" in new.text) == ("Old text", True)


def test_version_2(translated):
    tree = translated(VERSION_2)
    assert tree.getroot().get("trgLang") == "en"
    whole = target(tree, "whole")
    assert text(whole) == text(whole[0])
    assert text(whole).index("R&D <temple>") < text(whole).index("GATE")
    assert text(target(tree, "done")) == "Old text"
    tagged = target(tree, "tags")
    assert tags(tagged) == tags(tagged.getprevious())
    assert "GATE" in tagged.find("{*}sc").tail
    assert tagged.find("{*}mrk").text == "山田"
    (enclosed,) = long = target(tree, "long")
    assert text(enclosed).count("R&D <temple>") == 20
    assert (long.text or "", "GATE" in enclosed.tail, "temple" in enclosed.tail) == (
        "",
        True,
        False,
    )


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (VERSION_2.replace('"ja"', '"de"'), ["line 1", "srcLang is de"]),
        (VERSION_2[:-9], ["line 9", "not XML"]),
        ("<html/>", ["not XLIFF"]),
        (VERSION_2.replace("門も", "門" * 20_000), ["line 3", "limit"]),
    ],
    ids=["language", "cut", "root", "limit"],
)
def test_bad_xliff(tmp_path, document, words):
    source = write(tmp_path / "in.xliff", [document])
    assert_refused(rtv("translate", source, "-o", tmp_path / "out", check=False), *words)
    assert list(tmp_path.iterdir()) == [source]


@pytest.fixture(scope="module")
def case(bundled, tmp_path_factory):
    """The content of each target of a file in `cases/`, and the whole file."""

    def translate(name, **options):
        output = tmp_path_factory.mktemp("case") / name
        bundled.translate_file(ROOT / "tests" / "cases" / name, output, **options)
        written = output.read_text()
        return re.findall(r"(?s)<target(?:[^>]*/>|[^>]*>(.*?)</target>)", written), written

    return translate


def test_overlapping_spans_and_markers(case):
    targets, written = case("overlap.xlf")
    for content in targets[:3]:
        for number in "12":
            assert re.search(rf'<sc id="{number}"/>.*[a-z]{{3}}.*<ec startRef="{number}"', content)
    assert re.search('<sc id="1"/>.*Kyoto.*<ec startRef="1"/>', targets[2])
    assert all(content.index('id="1"') < content.index('id="2"') for content in targets[3:5])
    assert '<sm id="m" translate="no"/>山田<em startRef="m"/>' in targets[5]
    assert "subState" not in written
    assert re.fullmatch("ABC .*<mrk.*>temple</mrk>", targets[7]) and "山田太郎" in targets[8]


def test_angular(case):
    targets, _ = case("angular.xlf")
    assert re.fullmatch(r"\{VAR_PLURAL, plural, =1 \{[\w ]+} other \{[\w ]+}}", targets[0], re.A)
    assert re.search('START_LINK"[^>]*>temple<x id="CLOSE_LINK', targets[1])
    assert "garden" in targets[3] and '<g id="1">,</g>' in targets[4]


def test_locked_segments_and_paired_codes(case):
    targets, _ = case("locked.sdlxliff")
    assert targets[:2] == ['<mrk mtype="seg" mid="1"/>', ""]
    assert re.fullmatch('<x id="1"/><mrk mtype="seg" mid="3">.*temple.*</mrk>', targets[2])
    assert re.search(r"\[a].*\[r]</bpt>temple<ept.*\[/r].*\[/a]", targets[4])
    assert "<sub>Temple</sub>" in targets[6]


def test_a_copy_of_the_source_that_says_so_is_translated(case):
    assert [content.isascii() for content in case("source-copy.xlf")[0]] == [True, True]


def test_spaces(case):
    first, second, lines = case("segments.xlf")[0]
    assert re.fullmatch(r"[\w ]+\. [\w ]+\.", first + second)
    assert re.fullmatch(r".*temple\.\n.*gate\. ", lines)
    lines, cells, marks = case("whitespace.xlf")[0]
    assert re.fullmatch(r"  \w.*\n.*\n", lines) and "\t" in cells and "</mrk> <mrk" in marks


def test_placeholders_and_embedded_markup(case):
    targets, _ = case("placeholders.xlf")
    assert re.search("%@.*%lld", targets[0]) and "%1$@" in targets[1] and "{name}" in targets[2]
    assert re.fullmatch(r"\{VAR_PLURAL, plural, =0 \{.+} other \{.*INTERPOLATION.*}}", targets[3])
    assert re.fullmatch('&lt;p&gt;.*href="/gate"&gt;gate&lt;/a&gt;.*&lt;/p&gt;', targets[5])
    assert targets[6:] == ["2024", "3.5", "-", "1,250", "%d"]


def test_a_term_across_a_tag(case):
    (content,), _ = case("straddle.xlf", glossary=ROOT / "tests" / "cases" / "straddle.csv")
    assert content.count("Edo") == 1 and '<g id="1">Edo era</g>' in content
