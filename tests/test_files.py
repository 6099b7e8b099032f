import gzip
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtv_fairseq import RtvError
from rtv_fairseq.tasks.dictionary import TextCodec, TextDictionary
from rtv_fairseq.terms.term_file import read_terms
from rtv_fairseq.text.files import named_encoding, new_folder, read_lines, replacing_file

TERMS = [["heat exchanger", "効率"], [], ["a\u2028b"], []]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("lines", [["寺"], ["①熱交換器", "", "ﾃﾞｰﾀ～x"]])
def test_encodings_and_line_ends(tmp_path, lines, encoding, newline):
    (path := tmp_path / "text").write_bytes(newline.join(lines).encode(encoding))
    assert read_lines(path, "ja") == lines


@pytest.mark.parametrize(
    ("text", "encoding", "language"),
    [("Young’s modulus", "cp1252", "en"), ("京都の寺", "euc-jp", "ja"), ("安全阀", "gbk", "zh")],
)
def test_an_older_encoding_goes_by_the_language_or_is_named(tmp_path, text, encoding, language):
    (path := tmp_path / "text").write_bytes(text.encode(encoding))
    assert read_lines(path, language) == [text]
    with pytest.raises(RtvError, match="line 1: .* --encoding"):
        read_lines(path, "hi")
    with named_encoding(encoding):
        assert read_lines(path, "hi") == [text]


def test_only_a_newline_ends_a_line(tmp_path):
    (path := tmp_path / "text").write_bytes("a\u2028b\x85c\rd\ne\n".encode())
    assert read_lines(path) == ["a\u2028b\x85c\rd", "e"]


@pytest.mark.parametrize(("suffix", "pack"), [(".gz", gzip.compress), (".xz", lzma.compress)])
def test_packed_files(tmp_path, suffix, pack):
    (path := tmp_path / f"text{suffix}").write_bytes(pack("寺\n".encode()))
    assert read_lines(path) == ["寺"]
    path.write_bytes(path.read_bytes()[:-6])
    with pytest.raises(RtvError, match="Cannot read"):
        read_lines(path)


@pytest.mark.parametrize("damage", [b"\x81\x20", b"\0"])
def test_other_bytes_are_refused_with_their_line(tmp_path, damage):
    (path := tmp_path / "text").write_bytes("寺の庭\n池".encode() + damage + b"\n")
    with pytest.raises(RtvError, match="text, line 2"):
        read_lines(path, "ja")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.tsv", "heat exchanger\t効率\n\na\u2028b\n\n"),
        ("t.txt", " heat exchanger \t\t効率\t\r\n \r\na\u2028b\r\n\t"),
        ("t.tsv", "heat exchanger\t効率\n\na\u2028b\n\n\n\n"),
        ("t.csv", '"heat exchanger";効率\n;\na\u2028b;\n;\n'),
        ("test.dic.en", "heat exchanger\n効率\n\n\na\u2028b\n\n\n"),
        ("t.txt", "heat exchanger\t\n効率\n\n\na\u2028b\n\n\n"),
        ("t.jsonl", '["heat exchanger", "効率"]\n[]\n{"terms": ["a\u2028b"]}\n{"terms": []}\n\n'),
        ("t.txt", '["heat exchanger", "効率"]\n[]\n["a\u2028b"]\n[]'),
    ],
)
def test_term_file_layouts(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode())
    assert read_terms(path, 4, "input.ja") == TERMS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.tsv", "a\nb\n", "t.tsv has 2 lines but input.ja has 3 lines"),
        ("t.txt", "a\nb\n\nc\n", "4 lines, or 2 sentences in WAT's layout"),
        ("t.txt", "a\nb\n\n\n\n\n", r"6 lines, or 4 sentences .* Name it \*.tsv"),
        ("t.dic", "a\nb\n\n", "1 sentence in WAT's layout"),
        ("t.jsonl", "[]\n[\n[]\n", "line 2: this is not JSON"),
        ("t.jsonl", '[]\n[]\n["a", 1]\n', "line 3: a term must be a string"),
        ("t.jsonl", '[]\n["a\\nb"]\n[]\n', "line 2: .* line break"),
        ("t.jsonl", '[]\n["\\ud800"]\n[]\n', "line 2: .* surrogate"),
        ("t.jsonl", '[]\n{"terms": [], "avoids": ["a"]}\n[]\n', 'line 2: the key "avoids"'),
        ("t.tsv", "\n\n" + "a\t" * 501, "line 3: there are 501 terms"),
        ("t.tsv", "\n" + "a" * 1025 + "\n\n", "line 2: a term has 1,025 characters"),
    ],
)
def test_bad_term_files(tmp_path, name, content, message):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(RtvError, match=message):
        read_terms(path, 3, "input.ja")


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (kept := tmp_path / "kept").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing_file(kept) as file, new_folder(tmp_path / "x"):
        file.write_text("new")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [kept]
    assert kept.read_text() == "old"


@given(st.text(st.characters(codec="utf-8") | st.sampled_from(" ▁猫cat")))
def test_any_text_survives_fairseqs_symbols(assets, text):
    for vocabulary, language in ((assets.source, "ja"), (assets.target, "en")):
        codec = TextCodec(vocabulary, TextDictionary.load(f"{assets.folder}/dict.{language}.txt"))
        assert codec.text(codec.ids(text)) == text
        assert codec.decode(" ".join(codec.encode(text).split())) == text


def test_copies_of_a_term_take_no_memory_of_their_own(tmp_path):
    (path := tmp_path / "terms.tsv").write_text("heat pump\tvalve\n heat pump\n", "utf-8")
    first, second = read_terms(path, 2, "text")
    assert first[0] is second[0]
