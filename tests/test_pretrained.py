"""The guarantee on Hugging Face's models."""

import json
import os
import re
import shutil
import subprocess
from types import SimpleNamespace

import families
import huggingface_hub
import pytest
import torch
import transformers
from guarantee import AWKWARD, assert_all, assert_guarantee, shared_cases
from hypothesis import given, settings
from hypothesis import strategies as st
from test_search import TERMS
from toy import assert_refused, command, environment, rtv, write

from rtv_fairseq import RtvError, Translator
from rtv_fairseq.engines.engine import SearchOptions
from rtv_fairseq.engines.pretrained.subwords import surface
from rtv_fairseq.engines.request import Request
from rtv_fairseq.terms.barred import Barred

ENGLISH_TO_GERMAN = {"source_lang": "en", "target_lang": "de"}
CODES = {"m2m100": ("en", "de"), "nllb": ("eng_Latn", "deu_Latn")}
CODES |= dict.fromkeys(["mbart", "mbart50"], ("en_XX", "de_DE"))
FAITHFUL = [
    ("The valve costs 976663 euros.", r"\b976\.?663\b"),
    ("The mean was 21.46 in all.", r"\b21[.,]46\b"),
    ("The number is 90817263544536271809 today.", "90817263544536271809"),
    ("The tolerance is ±0.05 here.", r"±0[.,]05"),
    ("The width is 450mm, and you add 150 mL of oil.", r"(?=.*450 ?mm\b)(?=.*150 ?mL\b)"),
    ("The pressure is 10⁵ Pa here.", "10⁵ Pa"),
    ("Call 075-000-0123 today.", "075-000-0123"),
    (
        "See https://example.com/docs/a_b.html?x=1 for more.",
        r"https://example\.com/docs/a_b\.html\?x=1",
    ),
    ("Write to info@example.co.jp today.", r"info@example\.co\.jp"),
    ("The file config.yaml is missing.", r"config\.yaml"),
    ("Give --force for /etc/hosts now.", "(?=.*--force)(?=.*/etc/hosts)"),
    ("Copied %s exactly %d times.", "%s.*%d"),
    ("Showing %2$d of %1$d items.", r"(?=.*%1\$d)(?=.*%2\$d)"),
    ("${user} saw {{count}} photos of {0}.", r"(?=.*\$\{user\})(?=.*\{\{count\}\})(?=.*\{0\})"),
    ("<b>Warning</b>: the settings are not saved.", "<b>.+</b>"),
    ("The family 👨‍👩‍👧 went home.", "👨‍👩‍👧"),
    (
        "Bitte schließen Sie die Tür, bevor Sie gehen.",
        r"^Bitte schließen Sie die Tür, bevor Sie gehen\.$",
    ),
    ("-10", "^-10$"),
    ("2. The valve", r"^2\. "),
    ("    Open the gate.", "^    "),
    ("Rated current\t12.5\tA", r"^[^\t]*\t12\.5\tA$"),
]


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RTV_CACHE", str(folder := tmp_path_factory.mktemp("cache")))
        yield folder


@pytest.fixture(scope="module", params=["marian", "m2m100", "nllb", "mbart", "mbart50", "t5"])
def folder(request, tmp_path_factory):
    return families.build(request.param, tmp_path_factory.mktemp("family"))


@pytest.fixture(scope="module")
def tiny(folder):
    return Translator(folder, **ENGLISH_TO_GERMAN, precision="fp32", threads=1)


@pytest.fixture(scope="module")
def marian(tmp_path_factory):
    return families.build("marian", tmp_path_factory.mktemp("marian"))


@pytest.fixture(scope="module")
def t5():
    try:
        return Translator("google-t5/t5-small", **ENGLISH_TO_GERMAN)
    except RtvError as error:
        if "cannot be downloaded" not in str(error) or os.environ.get("CI"):
            raise
        pytest.skip("t5-small cannot be downloaded")


def test_with_no_terms_it_writes_what_transformers_does(folder, tiny, monkeypatch):
    # An untrained model repeats itself, and the search would then write a second draft.
    monkeypatch.setattr("rtv_fairseq.engines.pretrained.search._loops", lambda _: False)
    source, family = "The valve opens again.", folder.name
    own, other = CODES.get(family, (None, None))
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        folder, **{"src_lang": own} if own else {}
    )
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    prompt = {"marian": ">>deu<< ", "t5": "translate English to German: "}.get(family, "")
    tag = (
        [tokenizer.convert_tokens_to_ids("__de__" if family == "m2m100" else other)] if own else []
    )
    start = tag if family == "mbart" else [model.config.decoder_start_token_id, *tag]
    written, ordinary = list(start), tiny.engine._target.ordinary
    allowed = torch.tensor(tokenizer.convert_tokens_to_ids(sorted(ordinary)))
    for _ in range(6):
        inputs = tokenizer(prompt + source, return_tensors="pt")
        logits = model(**inputs, decoder_input_ids=torch.tensor([written])).logits[0, -1]
        written.append(allowed[logits[allowed].argmax()].item())
    expected = " ".join(surface(tokenizer.convert_ids_to_tokens(written[len(start) :])).split())
    assert expected and tiny.engine.translate([Request(source)], SearchOptions())[
        0
    ].text.startswith(expected)


def assert_keeps_awkward_terms(translator, cases):
    cases = [*cases, *(("The valve opens, and the dog runs.", terms) for _, terms in cases)]
    assert_all(cases, translator.translate(*zip(*cases, strict=True)))


def assert_faithful(translator):
    outputs = translator.translate([source for source, _ in FAITHFUL])
    for (source, pattern), output in zip(FAITHFUL, outputs, strict=True):
        assert re.search(pattern, output), (source, output)
        assert set(re.findall(r"\d", output)) <= set(source), (source, output)


@pytest.mark.parametrize("cases", [lambda: AWKWARD, shared_cases])
def test_an_untrained_model_keeps_awkward_terms(tiny, cases):
    assert_keeps_awkward_terms(tiny, cases())


def test_an_untrained_model_is_faithful(tiny):
    assert_faithful(tiny)


@settings(max_examples=15)
@given(TERMS, st.sampled_from([1, 2]), st.sampled_from([None, "given"]))
def test_an_untrained_model_keeps_any_terms(tiny, terms, beam, order):
    request = Request.of("The cat opens the valve.", terms, "case")
    ((text, _, places),) = tiny.engine.translate([request], SearchOptions(beam, order))
    assert_guarantee(request.source, terms, text)
    assert [text[start:end] for start, end in places] == terms
    assert order is None or places == sorted(places)


def test_a_line_too_long_for_the_model_is_split_and_not_cut_short(tiny, monkeypatch):
    seen, search = [], tiny.engine.search
    monkeypatch.setattr(
        tiny.engine, "search", lambda parts, *a, **k: search(seen.extend(parts) or parts, *a, **k)
    )
    tiny.translate([source := " ".join(["jumps over quick valves"] * 60)])
    assert len(seen) > 2 and all(tiny.engine.fits(request.source) for request in seen)
    assert sum(len(request.source.split()) for request in seen) >= len(source.split())


def test_japanese_takes_its_terms_with_no_spaces(marian):
    (output,) = Translator(marian, target_lang="ja").translate(["The cat."], [["猫", "安全弁"]])
    assert "猫" in output and "安全弁" in output


@pytest.mark.parametrize(
    ("languages", "message"),
    [
        ({}, "Name yours with -t"),
        ({"source_lang": "fr", "target_lang": "de"}, "translates en to any only"),
        ({"target_lang": "ko"}, "does not have the language ko. It has de ja"),
        ({"target_lang": "German"}, "not the code of a language"),
    ],
)
def test_languages_that_the_model_lacks_are_refused(marian, languages, message):
    with pytest.raises(RtvError, match=message):
        Translator(marian, **languages)


def test_no_code_is_run_and_nothing_is_unpickled(marian, tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    copy = shutil.copytree(marian, tmp_path / "model")
    write(copy / "own.py", [f"open({str(tmp_path / 'made')!r}, 'w')"])
    for name, kind in (("config", "AutoConfig"), ("tokenizer_config", "AutoTokenizer")):
        stored = json.loads((copy / f"{name}.json").read_text())
        own = ["own.Own", None] if "tok" in name else "own.Own"
        write(copy / f"{name}.json", [json.dumps(stored | {"auto_map": {kind: own}})])
    torch.save(Payload(), copy / "pytorch_model.bin")
    Translator(copy, target_lang="de")
    (copy / "model.safetensors").unlink()
    with pytest.raises(RtvError, match="no model.safetensors"):
        Translator(copy, target_lang="de")
    assert not (tmp_path / "made").exists()


def test_two_jobs_and_a_killed_one_leave_one_whole_model(marian, tmp_path):
    line = command(
        "rtv", "translate", write(tmp_path / "in.en", ["The cat."]), "--model", marian, "-tde"
    )
    variables = environment() | {"RTV_CACHE": str(tmp_path / "cache")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": variables}
    with subprocess.Popen(line, **pipes) as killed:
        assert b"Converting" in killed.stderr.readline()
        killed.kill()
    results = [job.communicate() for job in [subprocess.Popen(line, **pipes) for _ in range(2)]]
    assert results[0][0] == results[1][0] != b""
    assert sum(b"Converting" in errors for _, errors in results) == 1
    assert {path.name for path in (tmp_path / "cache").glob("*/*")} <= {"lock", "model"}


def test_a_name_is_downloaded_once_and_older_weights_come_as_safetensors(
    marian, tmp_path, monkeypatch
):
    main = shutil.copytree(
        marian, tmp_path / "main", ignore=shutil.ignore_patterns("*.safetensors")
    )
    asked = []

    def snapshot(name, revision, **_):
        asked.append(name)
        return marian if revision == "refs/pr/1" else main

    offers = [SimpleNamespace(git_reference="refs/pr/1")]
    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot)
    monkeypatch.setattr(huggingface_hub, "get_repo_discussions", lambda *_, **__: offers)
    Translator("someone/old-model", target_lang="de")
    assert set(asked) == {"someone/old-model"}
    asked.clear()
    Translator("someone/old-model", target_lang="de")
    with pytest.raises(RtvError, match="There is no folder tests/modle"):
        Translator("tests/modle")
    assert not asked


def test_with_no_network_an_unknown_name_gets_a_clear_error(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    result = rtv("translate", "--model", "someone/no-such-model", check=False)
    assert_refused(result, "someone/no-such-model", "cannot be downloaded")


def test_t5_keeps_awkward_terms_and_is_faithful(t5):
    assert_keeps_awkward_terms(t5, AWKWARD)
    assert_faithful(t5)


def test_t5_fits_a_term_into_its_sentence(t5):
    source = "The valve is closed."
    assert t5.translate([source]) == ["Das Ventil ist geschlossen."]
    assert t5.translate([source], [["Absperrventil"]]) == ["Das Absperrventil ist geschlossen."]
    assert re.fullmatch(
        r"D\w\w Schieber ist geschlossen\.", *t5.translate([source], glossary={"valve": "Schieber"})
    )


def test_t5_translates_each_sentence_and_gives_it_its_own_terms(t5):
    sentences = ["The house is old.", "It was built in 1582.", "A dog sleeps in the garden."]
    terms = [["Wohnhaus"], [], ["Vorgarten"]]
    assert t5.translate([" ".join(sentences)], [sum(terms, [])[::-1]]) == [
        " ".join(t5.translate(sentences, terms))
    ]


def test_t5_keeps_a_barred_form_out(t5):
    request = Request("The valve is closed.", barred=Barred(frozenset({"ventil"})))
    (result,) = t5.engine.translate([request], SearchOptions())
    assert "Ventil " not in result.text and "geschlossen" in result.text


def test_the_first_t5_has_only_its_own_pairs(t5):
    with pytest.raises(RtvError, match="translates en to de, en to fr, en to ro only"):
        Translator("google-t5/t5-small", source_lang="de", target_lang="en")
