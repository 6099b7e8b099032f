"""Going on from a trained model, and averaging checkpoints."""

import shutil

import pytest
import sacrebleu
import torch
from toy import ROOT, assert_refused, fairseq, rtv, train, translations, write_split

import rtv_fairseq
from rtv_fairseq import Translator
from rtv_fairseq.tasks.checkpoints import read_checkpoint

VALVES = [
    (f"{thing}を{verb}ください。", f"Please {action} the {name}.")
    for thing, name in {"弁": "valve", "扉": "door", "電源": "power supply", "蓋": "lid"}.items()
    for verb, action in {"確認して": "check", "交換して": "replace", "調べて": "inspect"}.items()
]


def test_the_bundled_model_learns_a_field_and_keeps_what_it_knew(bundled, tmp_path):
    start = shutil.copytree(rtv_fairseq.BUNDLED, tmp_path / "start")
    text, data, model = write_split(tmp_path / "own", VALVES), tmp_path / "data", tmp_path / "model"
    splits = "--train", text, "--valid", text
    rtv("prepare", *splits, "-sja", "-ten", "--out", data, "--reuse", start)
    flags = "--finetune-from-model", start, "--lr", 0.001
    train(data, tmp_path, "rtv_transformer_small", 59, *flags)
    shutil.rmtree(start)  # neither resuming nor decoding needs it
    train(data, tmp_path, "rtv_transformer_small", 60, *flags)
    checkpoint, (sources, references) = tmp_path / "checkpoint_last.pt", zip(*VALVES, strict=True)
    generated = fairseq("generate", data, "--path", checkpoint, "--gen-subset", "valid")

    def bleu(outputs):
        return sacrebleu.corpus_bleu(outputs, [references]).score

    assert bleu(bundled.translate(sources)) < 20 and bleu(translations(generated)) > 70

    rtv("export", checkpoint, "--data", data, "--out", model)
    assert bleu(Translator(model).translate(sources)) > 70
    assert "Edo period" in Translator(model).translate(["江戸時代に再建された。"])[0]


def test_recoversat_goes_on_with_more_segments(data, checkpoints, tmp_path):
    flags = "--finetune-from-model", checkpoints["recoversat"], "--lr", 1e-9, "--num-segments", 5
    train(data, tmp_path, "recoversat_tiny", 1, *flags)
    three, five = (
        read_checkpoint(path)["model"]["network.embed_segments.weight"]
        for path in (checkpoints["recoversat"], tmp_path / "checkpoint_last.pt")
    )
    torch.testing.assert_close(five[::2], three)


@pytest.mark.parametrize(
    ("arch", "start", "words"),
    [
        ("rtv_transformer_small", "model", ["does not fit", "--arch"]),
        ("rtv_transformer_small", "bundled", ["other vocabularies", "--reuse"]),
        ("transformer_tiny", "model", ["is a folder"]),
    ],
)
def test_a_starting_model_that_does_not_fit_is_refused(data, models, tmp_path, arch, start, words):
    path = models["rtv_transformer"] if start == "model" else rtv_fairseq.BUNDLED
    flags = "--arch", arch, "--optimizer", "adam", "--max-tokens", 100, "--save-dir", tmp_path
    result = fairseq("train", data, *flags, "--finetune-from-model", path, check=False)
    assert_refused(result, *words)


def test_average(checkpoints, tmp_path):
    first, doubled, mean = checkpoints["recoversat"], tmp_path / "doubled.pt", tmp_path / "mean.pt"
    checkpoint, name = read_checkpoint(first), "network.embed_segments.weight"
    weight = checkpoint["model"][name].clone()
    checkpoint["model"][name] *= 2
    torch.save(checkpoint, doubled)
    rtv("average", first, doubled, "-o", mean)
    torch.testing.assert_close(read_checkpoint(mean)["model"][name], 1.5 * weight)
    assert_refused(rtv("average", *checkpoints.values(), "-o", mean, check=False), "other sizes")


def test_the_one_pass_model_translates():
    released = Translator(ROOT / "benchmarks" / "checkpoints" / "rtv_transformer")
    output = released.translate(["門は江戸時代に再建された。"], [["Sanmon gate"]])
    assert output == ["The Sanmon gate was rebuilt in the Edo period."]
