"""HTML, Markdown, PO, SRT and docx come back as they went in, with their text translated."""

import gzip
import re
import shutil
import subprocess
import zipfile
from unittest import mock

import polib
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from markdown_it import MarkdownIt
from toy import ROOT, assert_refused, rtv
from word_file import W, paragraph, run, write_docx

from rtv_fairseq import RtvError, Translator, translator
from rtv_fairseq.engines.engine import Engine
from rtv_fairseq.engines.request import Translation

CASES = ROOT / "tests" / "cases"
JAPANESE = re.compile("[ぁ-鿿]")
OTHER = str.maketrans("門寺庭", "猫犬鳥")


class Copying(Engine):
    source_lang, target_lang, folder, changes = "ja", "zh", CASES.parent / "released", {}

    def search(self, requests, options, strict):
        return list(map(self.copy, requests))

    def copy(self, request):
        text, done, places = "", 0, {}
        for (start, end), i in sorted((term.place, i) for i, term in enumerate(request.terms)):
            text += request.source[done:start].translate(self.changes)
            places[i] = len(text), len(text) + len(request.terms[i].text)
            text, done = text + request.terms[i].text, end
        text += request.source[done:].translate(self.changes)
        return Translation(text, 0, [places[i] for i in sorted(places)])

    def unknown_spans(self, source):
        return []

    def evidence(self, sentences, terms):
        raise NotImplementedError


def with_engine(changes):
    (engine := Copying()).changes = changes
    with mock.patch.object(translator, "open_engine", lambda *_: engine):
        return Translator()


@pytest.fixture(scope="module")
def translated(bundled, tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")

    def translate(name, content=None, by=bundled, **options):
        content = (CASES / name).read_bytes() if content is None else content
        (source := folder / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        translate.summary = by.translate_file(source, folder / "out", **options)
        output = (folder / "out").read_bytes()
        return output if options.get("encoding") or name.endswith("docx") else output.decode()

    translate.folder = folder
    return translate


# Each sentence has a run that is plain, and perhaps one that is marked.
SENTENCE = st.tuples(
    st.sampled_from(["古い門の", "庭と", "この寺の"]), st.sampled_from(["", "門", "寺", "広い庭"])
)
LAYOUTS = {
    "a.html": ("<!-- 門 -->\r\n<DIV  id=a>\r\n{}</DIV>", "  <p>{}\r\n", "<a href='?a=1&b'>{}</A >"),
    "a.md": ("---\na: 1\n---\n\n{}[a]: <b>\n", "+   {}\n\n", "[{}](http://a.b/c_d 'e')"),
    "a.srt": ("\ufeff{}", "07\r\n00:00:01,000 --> 00:00:02,000  X1:4\r\n{}\r\n\r\n", "<i>{}</i>"),
}


@pytest.mark.parametrize("name", LAYOUTS)
@given(st.lists(SENTENCE, min_size=1, max_size=4))
def test_a_copying_engine_changes_nothing_and_another_only_the_words(translated, name, sentences):
    whole, block, pair = LAYOUTS[name]

    def document(changes):
        texts = (f"{a}{b and pair.format(b)}を見た。".translate(changes) for a, b in sentences)
        return whole.format("".join(map(block.format, texts)))

    for changes in ({}, OTHER):
        assert translated(name, document({}), with_engine(changes)) == document(changes)


def stories(data, folder):
    (folder / "read.docx").write_bytes(data)
    with zipfile.ZipFile(folder / "read.docx") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@given(st.lists(SENTENCE, min_size=1, max_size=4))
def test_the_same_for_docx_po_and_xliff(translated, sentences):
    def runs(data):
        root = etree.fromstring(stories(data, translated.folder)["word/document.xml"])
        return [
            (t.text, t.getparent().find(".//{*}b") is not None) for t in root.iter("{*}t") if t.text
        ]

    def docx(changes):
        texts = ([t.translate(changes) for t in (a, b, "を見た。")] for a, b in sentences)
        body = [
            paragraph(run(a), run(b, "<w:b/>"), run(c)) if b else paragraph(run(a + c))
            for a, b, c in texts
        ]
        return write_docx(translated.folder / "made.docx", body).read_bytes()

    texts = [f"{a}{b and f'<g>{b}</g>'}を見た。" for a, b in sentences]
    units = "".join(f"<trans-unit><source>{text}</source></trans-unit>" for text in texts)
    entries = "".join(f'msgctxt "{i}"\nmsgid "{t}"\nmsgstr ""\n\n' for i, t in enumerate(texts))
    for changes in ({}, OTHER):
        by, expected = with_engine(changes), [text.translate(changes) for text in texts]
        assert runs(translated("a.docx", docx({}), by)) == runs(docx(changes))
        output = translated("a.xlf", f"<xliff><file>{units}</file></xliff>", by)
        assert re.findall("<target.*?>(.*?)</target>", output) == expected
        assert [e.msgstr for e in polib.pofile(translated("a.po", entries, by))] == expected
    source = docx({})
    copied = translated("a.docx", source, with_engine({}))
    assert stories(copied, translated.folder) == stories(source, translated.folder)


def test_html(translated):
    source, output = (CASES / "page.html").read_text(), translated("page.html")
    assert re.findall("<[^>]*>", output) == re.findall("<[^>]*>", source)
    assert not JAPANESE.search(output)

    kept = [
        '<script>let a = "<b>門</b>";</script>',
        "<style>p::after { content: '門' }</style>",
        "<pre>門\n &lt; 寺</pre>",
        '<code title="&#x41;">門</code>',
        '<span translate="no" title="門">寺&amp;</span>',
        "<!-- 門 -->",
    ]
    page = (
        f"{''.join(kept[:3])}<p>{kept[3]}と{kept[4]}を\n  見た。{kept[5]}"
        '<img alt=門 src="門.png"></p>'
        "<div translate=no><p>庭<p translate=yes title='門'>門を見た。<br>寺を見た。</div><p>庭"
    )
    output = translated("a.htm", page, glossary={"門": '<b>"R&D\'s"</b>'})
    assert all(part in output for part in kept)
    soup = BeautifulSoup(output, "lxml")
    assert not soup.b and soup.img["src"] == "門.png"
    assert soup.img["alt"] == soup.find(translate="yes")["title"] == '<b>"R&D\'s"</b>'
    assert '<b>"R&D\'s"</b>' in soup.br.previous_sibling and "temple" in soup.br.next_sibling
    assert soup.div.p.string == "庭" and soup.find_all("p")[-1].string.isascii()


def test_html_keeps_its_encoding(translated):
    page = '<meta charset="shift_jis"><!-- 門 --><p>門</p>'.encode("cp932")
    output = translated("a.html", page, glossary={"門": "Café"}, encoding="cp932")
    assert output == page[:-6] + b"Caf&#233;</p>"


def structure(text):
    parsed = MarkdownIt().enable("table").parse(text)
    inline = [t for block in parsed for t in block.children or () if t.type != "text"]
    blocks = [(t.type, t.markup, t.content * (t.type == "fence")) for t in parsed]
    return blocks, sorted((t.type, t.attrGet("href") or t.attrGet("src") or "") for t in inline)


def test_markdown(translated):
    source, output = (CASES / "doc.md").read_text(), translated("doc.md")
    assert structure(output) == structure(source)
    assert "`pip install foo`" in output and not JAPANESE.search(output)

    source = (
        "+++\ntitle = '門'\n+++\n\n> [!NOTE]\n> 寺を\n> 見た。  \n> 庭を見た。[^1]\n\n"
        "- [x] [寺]を見た。\n\n"
        "<p>寺を見た。</p>\n\n$a_1$と<https://a.b/>と<code>門</code>を見た。\n\n    門\n\n"
        "[^1]: 寺を見た。\n\n[寺]: /a\n"
    )
    assert re.fullmatch(
        r"\+\+\+\ntitle = '門'\n\+\+\+\n\n> \[!NOTE]\n> [ -~]+  \n> [ -~]+\[\^1]\n\n"
        r"- \[x] [ -~]*\[[\w ]*temple]\[寺][ -~]*\n\n<p>[ -~]+</p>\n\n(?=.*\$a_1\$)(?=.*<https://a.b/>)"
        r".*<code>門</code>.*\n\n    門\n\n\[\^1]: [ -~]+\n\n\[寺]: /a\n",
        output := translated("a.md", source),
    ), output


@pytest.mark.parametrize("term", ["*a* [b](c) <i>", "# a|b `c` &amp;", "1. _a_ \\", "- a", "(a)"])
def test_a_term_stays_text_in_markdown(translated, term):
    source = "門\n\n| 門 | 門 |\n|-|-|\n\n**門**の寺を見た。\n"
    output = translated("a.md", source, glossary={"門": term})
    soup = BeautifulSoup(MarkdownIt().enable("table").render(output), "lxml")
    assert [tag.text.lower() for tag in (soup.p, *soup("th"), soup.strong)] == [term] * 4


PLURALS = """
msgctxt "menu"
msgid "門"
msgstr ""

#, c-format
msgid "%d人の僧が寺を見た。\\n"
msgid_plural "%d人の僧が寺を見た。\\n"
msgstr[0] ""

msgid "寺"
msgstr "Old text"

#~ msgid "庭"
#~ msgstr ""
"""


def test_po(translated):
    output = translated("a.po", (CASES / "strings.po").read_text() + PLURALS)
    first, menu, plural, done, obsolete = polib.pofile(output)
    assert first.occurrences == [("main.c", "12")] and first.msgstr.isascii()
    assert (menu.msgctxt, menu.msgstr.lower()) == ("menu", "gate")
    assert [bool(re.fullmatch(".*%d.*\n", form)) for form in plural.msgstr_plural.values()] == [
        1,
        1,
    ]
    assert [entry.fuzzy for entry in (first, menu, plural, done)] == [True, True, True, False]
    assert (done.msgstr, obsolete.msgstr) == ("Old text", "")
    assert str(translated.summary).startswith("Translated 3 segments, and left 1 (1 translated al")
    if not shutil.which("msgfmt"):
        pytest.skip("needs gettext")
    check = ["msgfmt", "--check", "--use-fuzzy", "-o", "/dev/null", "-"]
    subprocess.run(check, input=output.encode(), check=True)


def test_srt(translated, bundled):
    source, output = (CASES / "talk.srt").read_text(), translated("talk.srt")
    cues = [[cue.split("\n", 2) for cue in text.strip().split("\n\n")] for text in (source, output)]
    assert [cue[:2] for cue in cues[0]] == [cue[:2] for cue in cues[1]]
    said = [cue[2] for cue in cues[1]]
    assert said[1].replace("\n", " ") == bundled.translate([cues[0][1][2].replace("\n", "")])[0]
    assert re.fullmatch("<i>[ -~]+</i>", said[2]) and re.fullmatch("- [ -~]+\n- [ -~]+", said[3])
    long = "1\n00:00:01,000 --> 00:00:03,500\nこの寺は室町時代に足利義満によって創建された。\n"
    assert [20 < len(line) <= 42 for line in translated("a.srt", long).split("\n")[2:-1]] == [1, 1]


def test_docx(translated):
    source = write_docx(translated.folder / "made.docx").read_bytes()
    before, after = (stories(d, translated.folder) for d in (source, translated("a.docx", source)))
    with_text = [f"word/{name}.xml" for name in ("document", "header", "footer", "footnotes")]
    assert list(before) == list(after)
    assert [name for name in before if before[name] != after[name]] == with_text
    remade = {"r", "t", "rPr", "proofErr", "rFonts", "lang"}
    for name in with_text:
        own, written = (
            sorted(
                (e.tag, e.items()) for e in root.iter() if etree.QName(e).localname not in remade
            )
            for root in (etree.fromstring(files[name]) for files in (before, after))
        )
        assert own == written and not JAPANESE.search(after[name].decode())

    def text(path):
        root = etree.fromstring(after["word/document.xml"])
        return "".join(root.xpath(f"{path}//text()", namespaces={"w": W}))

    assert text("//w:r[w:rPr/w:b]").endswith("Edo period")
    assert text("//w:hyperlink") == "Yoshimitsu ASHIKAGA"
    assert (text("//w:ins"), text("//w:ins/preceding-sibling::*[1]")) == ("1397", "1399")
    assert re.fullmatch(r"The gate was rebuilt in the Edo period\.", text("//w:body/w:p[2]"))


def test_the_limits_hold_for_docx(translated, monkeypatch):
    prolog, made = '<!DOCTYPE a [<!ENTITY e "門">]>', translated.folder / "made.docx"
    with pytest.raises(RtvError, match="word/document.xml, line 1: entities"):
        translated("a.docx", write_docx(made, [paragraph(run("&e;"))], prolog).read_bytes())
    monkeypatch.setattr("rtv_fairseq.text.xml.MAX_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(RtvError, match="unpacks to more"):
        translated("a.docx", write_docx(made, [" " * (2 << 20)]).read_bytes())


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.docx", "門", "not a docx file"),
        ("a.srt", "\n門\n", "line 2: a cue's number"),
        ("a.srt", "1\n0:0:1,0 --> 0:0:2,0\n門\n\n2\n0:0:3,0 --> x\n寺\n", "line 6: these are not"),
        ("a.po", 'msgid ""\nmsgstr "Language: de\\n"\n', "its Language is de"),
        ("a.po", 'msgid "a"\nwhat\n', "line 2"),
        ("a.html", "\n<p>" + "門" * 20_001, "line 2: the source has 20,001"),
        ("a.txt", "<!DOCTYPE html>\n<p>門", "looks like HTML"),
        *((f"a.{s}", "門", "not translated") for s in ("PPTX", "xlsx", "pdf", "json", "tmx")),
    ],
    ids=lambda value: value[:12],
)
def test_what_cannot_be_read_is_refused(translated, name, content, words):
    with pytest.raises(RtvError, match=f"{name}.*{words}"):
        translated(name, content)


def test_the_commands(tmp_path):
    page = (CASES / "page.html").read_bytes()
    (packed := tmp_path / "PAGE.HTML.gz").write_bytes(gzip.compress(page))
    by_name = rtv("translate", packed)
    assert "</html>" in by_name.stdout and not JAPANESE.search(by_name.stdout)
    assert by_name.stderr.startswith("Translated 3 segments, and left none.")
    assert rtv("translate", "--format", "html", stdin=page).stdout == by_name.stdout
    assert_refused(rtv("translate", stdin=page, check=False), "looks like HTML", "--format")
    assert rtv("translate", "--format", "text", stdin=page).stdout.count("\n") == page.count(b"\n")
    terms = rtv("terms", CASES / "straddle.xlf", "--glossary", CASES / "straddle.csv")
    assert terms.stdout == "Edo era\n"
