import zipfile

import openpyxl
import pytest
from toy import SHARED, lines, rtv, write

from rtv_fairseq import RtvError, Translator
from rtv_fairseq.glossary import reading
from rtv_fairseq.glossary.matching import Glossary
from rtv_fairseq.text import xml

ENTRIES = [("熱交換器", "heat exchanger"), ("弁", "valve, safety")]
TBX_2008 = """<?xml version="1.0"?><!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">
<martif type="TBX"><text><body>
<termEntry><langSet xml:lang="en-US"><tig><term>heat exchanger</term></tig>
<tig><term>swapper</term><termNote type="administrativeStatus">deprecatedTerm</termNote>
</tig>
</langSet><langSet xml:lang="JA"><tig><term>熱交換器</term></tig></langSet></termEntry>
<termEntry><langSet xml:lang="ja"><ntig><termGrp><term>弁</term></termGrp></ntig></langSet>
<langSet xml:lang="de"><tig><term>Ventil</term></tig></langSet>
<langSet xml:lang="en"><tig><term>valve, <hi>safety</hi></term></tig></langSet></termEntry>
</body></text></martif>"""
TBX_2019 = (
    TBX_2008.replace('<martif type="TBX"', '<tbx xmlns="urn:iso:std:iso:30042:ed-2"')
    .replace("</martif", "</tbx")
    .replace("termEntry", "conceptEntry")
    .replace("langSet", "langSec")
    .replace("tig>", "termSec>")
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.csv", '熱交換器,heat exchanger\n弁,"valve, safety"'),
        (
            "g.csv",
            '"日本語","英語",\r\n"熱交換器","heat exchanger",\r\n"弁","valve, safety","x",\r\n',
        ),
        (
            "g.csv",
            "Terms\n\nID;English (US);Note;JA\n1;heat exchanger;;熱交換器\n;;;\n"
            "2;valve, safety;a;弁",
        ),
        (
            "g.csv",
            'Terms, 2027\nSource term, Target term\n熱交換器 , heat exchanger\n弁, "valve, safety"',
        ),
        ("g.csv", 'Terms, 2027\n熱交換器,"heat\nexchanger"\n未訳,\n弁,"valve, safety"'),
        ("g.tsv", "用語集\n熱交換器\theat exchanger\t\n\n弁\tvalve, safety\tnoun\n"),
        ("g.txt", "T-1\theat exchanger\t熱交換器\nT-2\tvalve, safety\t弁\n"),
        ("g.tsv", "用語\t読み\t訳語\n熱交換器\tnetsu\theat exchanger\n弁\tben\tvalve, safety\n"),
        ("g.csv", "Terms, 2027\n熱交換器;heat exchanger\n弁;valve, safety"),
        ("g.tbx", TBX_2008),
        ("g.TBX", TBX_2019),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode())
    glossary = Glossary.of(path, "ja", "en")
    found = glossary.find("熱交換器の弁と未訳の用語と日本語")
    assert [match.translations for match in found] == [(target,) for _, target in ENTRIES]


def read_entries(*arguments):
    return [entry[:2] for entry in reading.read_entries(*arguments)[0]]


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook(tmp_path):
    terms = [["Plant terms"], [], [None, "English", "Japanese"], *([1, t, s] for s, t in ENTRIES)]
    path = workbook(tmp_path / "g.xlsx", [["作成者", "documentation team"]], terms)
    assert read_entries(path, "ja", "en") == ENTRIES
    assert read_entries(path, "en", "ja") == [entry[::-1] for entry in ENTRIES]


def test_quotation_marks_typed_in_a_tab_separated_file_are_text(tmp_path):
    path = write(tmp_path / "g.tsv", ['源氏\t"Genji" scroll', '管\t3" pipe'])
    assert read_entries(path, "ja", "en") == [("源氏", '"Genji" scroll'), ("管", '3" pipe')]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.csv", "熱交換器\n弁\n", "no two columns"),
        ("g.csv", '弁,valve\n管,"pipe\n軸,shaft\n', "line 2"),
        ("g.csv", "ja,en-US,en-GB\n色,color,colour\n", "line 1: 'en-US' and 'en-GB'"),
        ("g.csv", "ja,de\n弁,Ventil\n", "line 1: .* no column for en"),
        ("g.csv", "弁,valve\n管," + "p" * 1025, "line 2: a term has 1,025"),
        ("g.csv", "日本語,英語\n", "no entries"),
        ("g.xlsx", "弁,valve", "not a readable xlsx"),
        ("g.tbx", "<martif>\n<text>", "line 2: this is not XML"),
        ("g.tbx", TBX_2008.replace('lang="en', 'lang="fr'), "no entry with terms in both"),
    ],
)
def test_bad_glossaries(tmp_path, name, content, message):
    (path := tmp_path / name).write_bytes(content.encode())
    with pytest.raises(RtvError, match=message):
        read_entries(path, "ja", "en")


def test_no_external_entity_is_read(tmp_path):
    secret = write(tmp_path / "secret", ["private"])
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    tbx = doctype + TBX_2008.partition('.dtd">')[2].replace("heat exchanger", "&e;")
    with pytest.raises(RtvError, match="entities"):
        read_entries(write(tmp_path / "g.tbx", [tbx]), "ja", "en")

    with (
        zipfile.ZipFile(workbook(tmp_path / "plain.xlsx", ENTRIES)) as plain,
        zipfile.ZipFile(tmp_path / "g.xlsx", "w") as changed,
    ):
        for name in plain.namelist():
            part = plain.read(name)
            if b"heat exchanger" in part:
                part = doctype.encode() + part.replace(b"heat exchanger", b"&e;")
            changed.writestr(name, part)
    with pytest.raises(RtvError, match="Entit"):
        read_entries(tmp_path / "g.xlsx", "ja", "en")


def test_the_unpacked_size_is_capped(tmp_path, monkeypatch):
    path = workbook(
        tmp_path / "g.xlsx", [["弁", "valve" * 200]] * 500 + [[str(n) * 999] for n in range(99)]
    )
    assert path.stat().st_size < 50_000
    monkeypatch.setattr(xml, "MAX_UNPACKED_BYTES", 50_000)
    with pytest.raises(RtvError, match="unpacks to more than"):
        read_entries(path, "ja", "en")


@pytest.mark.parametrize(
    ("language", "entries", "source", "expected"),
    [
        ("ja", ["京都"], "東京都から京都へ、京都から奈良へ", ["京都", "京都"]),
        ("ja", ["熱", "交換器", "熱交換器"], "熱　交換器の熱", ["熱　交換器", "熱"]),
        ("ja", ["高速増殖", "増殖炉心部"], "高速増殖炉心部", ["増殖炉心部"]),
        ("ja", ["データ", "dna", "ＣＰＵ"], "㈱のﾃﾞｰﾀとＤＮＡとcpu", ["ﾃﾞｰﾀ", "ＤＮＡ", "cpu"]),
        (
            "en",
            ["cell", "apart", "Ice cream"],
            "A part of cells, ice  cream (Cell)",
            ["cells", "ice  cream", "Cell"],
        ),
        ("ja", [], "寺", []),
        (
            "ja",
            ["締め付ける", "高い"],
            "締め付けて、締め付けない。高かった。",
            ["締め付け", "締め付け", "高かっ"],
        ),
        ("ja", ["点検する"], "点検した。点検できる。", ["点検し", "点検できる"]),
        (
            "ja",
            ["モーター", "ねじ", "取付け"],
            "モータとネジの取り付け",
            ["モータ", "ネジ", "取り付け"],
        ),
        (
            "ja",
            ["バイオリン", "インターフェース"],
            "ヴァイオリンのインタフェイス",
            ["ヴァイオリン", "インタフェイス"],
        ),
        ("ja", ["ビル", "カバ", "上る"], "ビールのカバーが上がる", []),
        ("ja", ["WHO", "it"], "Who did IT? ＷＨＯ", ["ＷＨＯ"]),
        (
            "en",
            ["file", "run out", "IT", "house"],
            "Files ran out. It is housing",
            ["Files", "ran out"],
        ),
        ("de", ["Haus"], "Die Häuser", ["Häuser"]),
        ("hi", ["कम"], "कमी कम है", ["कम"]),
        ("zh", ["国"], "中国很大", []),
    ],
)
def test_matching(language, entries, source, expected):
    matches = Glossary.of(dict.fromkeys(entries, "x"), language, "xx").find(source)
    assert [source[slice(*match.place)] for match in matches] == expected


def test_the_model_picks_among_translations(bundled):
    glossary = {"寺": ["swimming", "temple"], "川": ["river", "poem"], "天皇": ["rice", "Emperor"]}
    (output,) = bundled.translate(["天皇は川の近くに寺を建てた。"], glossary=glossary)
    assert all(word in output for word in ("temple", "river", "Emperor"))
    assert not any(word in output for word in ("swimming", "poem", "rice"))


@pytest.mark.parametrize(
    ("source", "listed", "count"),
    [
        ("猫、犬", ["Felix"], 1),
        ("猫、犬、猫", ["Felix"], 2),
        ("猫、犬", ["Felix Major"], 1),
        ("猫、犬", ["Felix"] * 2, 2),
    ],
)
def test_a_glossary_and_a_term_list_do_not_double_a_term(models, source, listed, count):
    translator = Translator(models["rtv_transformer"])
    (output,) = translator.translate([source], [listed], glossary={"猫": ["Tom", "Felix"]})
    assert (output.count("Felix"), output.count("Tom")) == (count, 0)


def test_a_match_tells_the_model_where_the_term_belongs(bundled):
    glossary = {"太郎": "Ψ1", "花子": "Ψ2"}
    outputs = bundled.translate(
        ["太郎は花子の父である。", "花子は太郎の母である。"], glossary=glossary
    )
    assert [output.index("Ψ1") < output.index("Ψ2") for output in outputs] == [True, False]


def test_a_match_is_not_also_translated_in_the_models_own_words(bundled):
    source = "この寺は室町時代に足利義満によって創建された。"
    assert "Muromachi" in bundled.translate([source])[0]
    (output,) = bundled.translate([source], glossary={"室町時代": "Middle Ages"})
    assert ("Middle Ages" in output, "Muromachi" in output) == (True, False)


def test_a_line_that_is_one_entry_is_its_translation(bundled):
    assert bundled.translate([" 安全弁"], glossary={"安全弁": "relief valve"}) == [" relief valve"]


def test_rtv_terms(tmp_path):
    source = write(tmp_path / "in.ja", ["寺の庭と寺の門", "", "池"])
    glossary = write(
        tmp_path / "g.csv", ["寺,temple", "庭,garden", "門,gate", "池,mere", "池,pond"]
    )
    reference = write(tmp_path / "ref.en", ["The Temple gardens and gate", "", "A pond"])
    plain = rtv("terms", source, "--glossary", glossary).stdout
    assert lines(plain) == ["temple\tgarden\ttemple\tgate", "", "pond"]
    checked = rtv("terms", source, "--glossary", glossary, "--ref", reference).stdout
    assert lines(checked) == ["Temple\tgate", "", "pond"]


@pytest.mark.skipif(not (SHARED / "kyoto").exists(), reason="the Kyoto lexicon is not here")
def test_the_kyoto_lexicon_loads_unchanged():
    assert (
        len(read_entries(SHARED / "kyoto" / "kyoto_lexicon.csv", "ja", "en")) == 51_981
    )  # and one with no English
