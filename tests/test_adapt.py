"""`rtv adapt`, and the memories that it reads."""

import gzip
import re
from xml.sax.saxutils import escape

import pytest
from toy import assert_refused, rtv, write

from rtv_fairseq import BUNDLED, RtvError, Translator
from rtv_fairseq.adaptation import adapt as steps
from rtv_fairseq.adaptation.memories import read_memories
from rtv_fairseq.assets import Assets
from rtv_fairseq.corpus.alignment import align_words

PARTS = {"弁": "valve", "蓋": "lid", "軸": "shaft", "管": "pipe", "箱": "box", "扉": "door"}
PLACES = {"上": "upper", "下": "lower", "左": "left", "右": "right", "前": "front", "奥": "rear"}
ACTIONS = {"確認": "Check", "交換": "Replace", "清掃": "Clean", "固定": "Fix", "調整": "Adjust"}
ACTIONS |= {"点検": "Inspect", "修理": "Repair"}
MEMORY = [
    (f"{place}の{part}を{action}してください。", f"{verb} the {side} {name}.")
    for part, name in PARTS.items()
    for place, side in PLACES.items()
    for action, verb in ACTIONS.items()
]


def tmx(pairs, languages=("ja-JP", "EN-US")):
    def variant(language, text):
        return f'<tuv xml:lang="{language}"><seg><ph>&lt;br/&gt;</ph>{escape(text)}</seg></tuv>'

    units = (f"<tu>{''.join(map(variant, languages, pair))}</tu>" for pair in pairs)
    return ['<tmx version="1.4"><body>', *units, "</body></tmx>"]


def xliff(pairs):
    unit = '<trans-unit><source><g id="1">{1}</g></source><target>{0}</target></trans-unit>'
    units = [unit.format(*pair) for pair in pairs]
    head = '<xliff version="1.2"><file source-language="en" target-language="ja"><body>'
    return [head, *units, "</body></file></xliff>"]


def xliff_2(pairs):
    unit = "<unit><segment><source>{}</source><target>{}</target></segment></unit>"
    units = [unit.format(*pair) for pair in pairs]
    return ['<xliff version="2.0" srcLang="ja" trgLang="en"><file>', *units, "</file></xliff>"]


def po(pairs):
    entries = ['msgid "{1}"\nmsgstr "{0}"\n'.format(*pair) for pair in pairs]
    return [*entries, '#, fuzzy\nmsgid "Stop the pump."\nmsgstr "ポンプを回してください。"']


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.tmx", tmx(MEMORY)),
        ("m.TMX.gz", tmx(MEMORY)),
        ("m.xlf", xliff(MEMORY)),
        ("m.xliff", xliff_2(MEMORY)),
        ("m.po", po(MEMORY)),
        ("m.tsv", map("\t".join, MEMORY)),
        ("m.csv", ["Memory", "English;Japanese", *(f"{t};{s}" for s, t in MEMORY)]),
        ("dirty.tsv", map("\t".join, [*MEMORY * 2, ("OK", "OK"), ("弁", ""), ("蓋", "lid " * 30)])),
    ],
)
def test_each_kind_of_memory_gives_the_same_pairs(tmp_path, name, content):
    path = write(tmp_path / name, content)
    if name.endswith(".gz"):
        path.write_bytes(gzip.compress(path.read_bytes()))
    splits = read_memories([path], ("ja", "en"))
    assert sorted(sum(splits, [])) == sorted(MEMORY)
    assert len(splits.valid) == len(splits.test) >= 20


GERMAN = [(s, f"Prüfen Sie bitte das obere Ventil Nummer {n}.") for n, (s, _) in enumerate(MEMORY)]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("few.tmx", tmx(MEMORY[:150]), ["150 pairs", "200"]),
        ("de.tmx", tmx(GERMAN, ("ja", "de")), ["has de, ja"]),
        ("de.tsv", map("\t".join, GERMAN), ["reads as ja and de"]),
        ("one.txt", [source for source, _ in MEMORY], ["no two columns"]),
        ("bad.po", ['msgid "a"', "what"], ["line 2"]),
    ],
)
def test_a_memory_that_will_not_do_is_refused_before_training(tmp_path, name, content, words):
    with pytest.raises(RtvError) as error:
        steps.adapt([write(tmp_path / name, content)], tmp_path / "model", None, 10)
    assert all(word in str(error.value) for word in [name, *words])
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_adapting_learns_the_field_and_keeps_what_the_model_knew(tmp_path):
    memory, model = write(tmp_path / "m.tmx", tmx(MEMORY)), tmp_path / "model"
    result = rtv("adapt", memory, "--out", model)
    before, after = map(float, re.findall(r"\d+\.\d", result.stdout))
    assert after > max(before, 60)
    outputs = Translator(model).translate([MEMORY[0][0], "江戸時代に再建された。"])
    assert outputs[0] == MEMORY[0][1] and "Edo period" in outputs[1]
    assert_refused(rtv("adapt", memory, "--out", model, check=False), "already exists")


def test_no_model_is_written_if_bleu_does_not_rise(models, tmp_path, monkeypatch):
    monkeypatch.setattr(steps, "_bleu", lambda *_: 50.0)
    memory = write(tmp_path / "m.tmx", tmx(MEMORY))
    with pytest.raises(RtvError, match="50.0 before, 50.0 after. It did not rise"):
        steps.adapt([memory], tmp_path / "model", models["recoversat"], 0.01)
    assert list(tmp_path.iterdir()) == [memory]


def test_a_table_gains_the_fields_words_and_keeps_the_others():
    # eflomal takes no seed, so each pair has only one way to align.
    known, pairs = Assets(BUNDLED).word_table, list(PARTS.items()) * 20
    table = align_words(*zip(*pairs, strict=True), "ja", "en", known)

    def strength(table, source, target):
        return table.strength([target], table.source_numbers([source])).item()

    assert strength(table, "軸", "shaft") > 2 * strength(known, "軸", "shaft")
    assert strength(table, "天皇", "emperor") == pytest.approx(strength(known, "天皇", "emperor"))
