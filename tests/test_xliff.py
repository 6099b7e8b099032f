import pytest
from lxml import etree
from toy import assert_refused, rtv, write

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
