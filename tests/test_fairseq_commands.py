import re
import shutil

import pytest
import torch
from guarantee import AWKWARD, assert_all, shared_cases
from toy import (
    assert_refused,
    fairseq,
    lines,
    pairs,
    rtv,
    run,
    train,
    translations,
    write,
    write_split,
)

from rtv_fairseq import Translator, tuning
from rtv_fairseq.cli.main import main
from rtv_fairseq.config import SearchSettings
from rtv_fairseq.engines.request import Translation
from rtv_fairseq.models.recoversat import RecoverSatModel
from rtv_fairseq.models.rtv_transformer import RtvTransformerModel
from rtv_fairseq.tasks.checkpoints import read_checkpoint

TINY_TRANSFORMER = [
    *("--encoder-embed-dim", 64, "--encoder-ffn-embed-dim", 128, "--encoder-normalize-before"),
    *("--encoder-layers", 2, "--encoder-attention-heads", 4),
    *("--decoder-layers", 1, "--decoder-attention-heads", 4),
]


def data_with_test_set(cases, corpus, data, folder):
    test = write_split(
        folder / "test", [(source, "-") for source, _ in cases], [t for _, t in cases]
    )
    splits = "--train", corpus / "dev", "--valid", corpus / "dev", "--test", test
    rtv("prepare", *splits, "-s", "ja", "-t", "en", "--out", folder / "data", "--reuse", data)
    return folder / "data"


@pytest.mark.parametrize("cases", [lambda: [*AWKWARD, ("猫、" * 3000, ["cat"])], shared_cases])
def test_generate_keeps_the_guarantee(cases, corpus, data, checkpoints, kind, tmp_path):
    folder = data_with_test_set(cases := cases(), corpus, data, tmp_path)
    flags = "--path", checkpoints[kind], "--rtv-file", folder / "test.rtv", "--max-tokens", 500
    assert_all(cases, translations(fairseq("generate", folder, *flags, "--beam", 2)))


def test_eleven_sentences_in_give_eleven_finished_ones_out(data, checkpoints, models, kind):
    flags = "--post-process", "sentencepiece", "--rtv-precision", "fp32"
    result = fairseq("generate", data, "--path", checkpoints[kind], *flags)
    sources = [source for source, _ in pairs(11, seed=3)]
    assert translations(result) == Translator(models[kind], beam=5, precision="fp32").translate(
        sources
    )
    assert ("greedily" in result.stdout + result.stderr) == (kind == "recoversat")


def test_the_oracle_order_is_the_references(data, checkpoints):
    flags = "--rtv-file", data / "test.rtv", "--rtv-order", "oracle"
    outputs = translations(fairseq("generate", data, "--path", checkpoints["recoversat"], *flags))
    for output, (_, reference) in zip(outputs, pairs(11, seed=3), strict=True):
        in_order = reference.split()[:0:-2][::-1]
        assert re.search(".*".join(in_order), output)


def test_interactive_keeps_the_guarantee(data, checkpoints, kind):
    cases = [case for case in AWKWARD if case[0]]  # fairseq strips the tab after an empty source
    typed = "".join("\t".join([source, *terms]) + "\n" for source, terms in cases)
    flags = "--constraints", "--buffer-size", 20, "--batch-size", 11
    result = fairseq("interactive", data, "--path", checkpoints[kind], *flags, stdin=typed)
    assert_all(cases, translations(result))


def test_from_pretrained_keeps_the_guarantee(data, checkpoints, kind):
    model = RecoverSatModel if kind == "recoversat" else RtvTransformerModel
    hub = model.from_pretrained(checkpoints[kind].parent, "checkpoint_last.pt", data)
    sources, terms = zip(*AWKWARD, strict=True)
    assert_all(AWKWARD, hub.translate(sources, terms=terms, beam=2))
    assert "Ōkami" in hub.translate("犬、猫、鳥", terms=["Ōkami"])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--rtv-file", "{data}/valid.rtv"], ["valid.rtv", "20 lines", "11 lines"]),
        (["--rtv-file", "absent.tsv"], ["absent.tsv", "No such file"]),
        (["--sampling", "--nbest", "5"], ["not supported"]),
        (["--prefix-size", "2"], ["--prefix-size", "not supported"]),
        (["--lm-path", "absent.pt"], ["--lm-path", "not supported"]),
        (["--rtv-order", "learned"], ["recoversat", "order"]),
        (["--path", "absent.pt"], ["absent.pt"]),
    ],
)
def test_generate_refuses(data, checkpoints, flags, words):
    flags = ["--path", checkpoints["recoversat"], *(flag.format(data=data) for flag in flags)]
    assert_refused(fairseq("generate", data, *flags, check=False), *words)


def test_the_oracle_order_needs_a_reference(data, checkpoints, tmp_path):
    bare = shutil.copytree(
        data, tmp_path / "data", ignore=shutil.ignore_patterns("test*en", "test*.en.*")
    )
    flags = "--path", checkpoints["recoversat"], "--rtv-order", "oracle"
    assert_refused(fairseq("generate", bare, *flags, check=False), "oracle", "reference")


def test_eval_bleu_uses_the_validation_terms_and_training_resumes(data, kind, tmp_path):
    unusable = write(tmp_path / "other.rtv", ["too few lines"])
    flags = (
        *("--eval-bleu", "--eval-bleu-args", '{"beam": 1}', "--rtv-file", unusable),
        *("--best-checkpoint-metric", "bleu", "--maximize-best-checkpoint-metric"),
        *("--optimizer", "adam", "--lr", 0.001, "--dropout", 0.1, "--num-workers", 1),
    )
    first = train(data, tmp_path, f"{kind}_tiny", 2, *flags)
    assert float(re.search(r"\| bleu ([\d.]+)", first.stdout + first.stderr)[1]) > 0
    second = train(data, tmp_path, f"{kind}_tiny", 4, *flags)
    assert "@ 2 updates" in second.stdout + second.stderr
    history = read_checkpoint(tmp_path / "checkpoint_last.pt")["optimizer_history"]
    assert history[-1]["num_updates"] == 4


@pytest.fixture(scope="module")
def transformer(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("transformer")
    train(data, folder, "transformer", 5, *TINY_TRANSFORMER, "--task", "translation")
    return folder / "checkpoint_last.pt"


def test_the_copied_encoder_computes_what_the_transformers_does(data, transformer, tmp_path):
    from fairseq.checkpoint_utils import load_model_ensemble

    copied = shutil.copy(transformer, tmp_path / "encoder.pt")
    train(data, tmp_path, "recoversat_tiny", 1, "--encoder-checkpoint", copied, "--lr", 1e-9)
    copied.unlink()  # a trained model does not need it
    paths = transformer, tmp_path / "checkpoint_last.pt"
    stock, ours = (load_model_ensemble([str(path)])[0][0] for path in paths)
    source, states = torch.tensor([[7, 8, 9, 2]]), []
    ours.network.encoder.register_forward_hook(lambda _, __, output: states.append(output))
    ours.eval().network.start([source])
    expected = stock.eval().encoder(source)["encoder_out"][0].transpose(0, 1)
    torch.testing.assert_close(states[0], expected, atol=1e-4, rtol=1e-4)


def test_an_encoder_of_another_size_is_refused(data, transformer, tmp_path):
    flags = f"--arch recoversat_small --optimizer adam --max-tokens 99 --save-dir {tmp_path}"
    result = fairseq(
        "train", data, *flags.split(), "--encoder-checkpoint", transformer, check=False
    )
    assert_refused(result, transformer, "encoder")


def test_a_stock_transformer_gives_finished_text(data, transformer):
    flags = "--path", transformer, "--max-len-b", 5
    outputs = translations(fairseq("generate", data, *flags))
    assert len(outputs) == 11
    assert "▁" not in "".join(outputs)


def test_tuned_settings_stay_with_the_model(data, checkpoints, tmp_path, monkeypatch):
    references = [reference for _, reference in pairs(20, seed=2)]

    def best_at_known_settings(engine, requests, options):
        settings = engine.settings
        error = (
            abs(settings.eos_penalty - 1.5)
            if options.beam == 1
            else abs(settings.length_penalty - 0.6)
        )
        wrong = round(10 * error)
        return [Translation(text if i >= wrong else "-", 0) for i, text in enumerate(references)]

    monkeypatch.setattr(tuning, "translate_test_lines", best_at_known_settings)
    path = shutil.copy(checkpoints["rtv_transformer"], tmp_path)
    assert main(["tune", path, "--data", str(data), "--beam", "2"]) == 0
    stored = RtvTransformerModel.from_pretrained(tmp_path, "checkpoint_last.pt", data).models[0]
    switched_on = {"reuse_penalty": 2, "coverage_bonus": 0.75, "beam_word_share": 0.5}
    assert stored.search == SearchSettings(eos_penalty=1.5, length_penalty=0.6, **switched_on)


def test_english_to_japanese_adds_no_spaces(corpus, checkpoints, tmp_path):
    splits = "--train", corpus / "train", "--valid", corpus / "dev"
    rtv("prepare", *splits, "-s", "en", "-t", "ja", "--out", data := tmp_path / "data")
    train(data, tmp_path, "rtv_transformer_tiny", 150)
    rtv("export", tmp_path / "checkpoint_last.pt", "--data", data, "--out", tmp_path / "model")
    glossary = write(tmp_path / "glossary.csv", ["日本語,英語", "子猫,Cat", "小川,river"])
    flags = "--model", tmp_path / "model", "--glossary", glossary
    result = rtv("translate", *flags, stdin="dog cat sea river\nrain snow bird\n")
    first, second = lines(result.stdout)
    assert "子猫" in first
    assert "小川" in first
    assert " " not in first
    assert second == "雨、雪、鳥"

    other = rtv(
        "export", checkpoints["recoversat"], "--data", data, "--out", tmp_path / "x", check=False
    )
    assert_refused(other, "other vocabularies")


def test_leca_trains_and_takes_constraints(data, tmp_path):
    rival = "--user-dir", "benchmarks/leca", "--task", "leca"
    train(data, tmp_path, "leca", 150, *TINY_TRANSFORMER, "--dropout", 0, *rival)
    flags = "--path", tmp_path / "checkpoint_last.pt", "--constraints", "unordered"
    result = run("fairseq-interactive", data, *rival, *flags, stdin="猫、犬、鳥\tbird\tcat\n")
    assert translations(result) == ["cat dog bird"]
