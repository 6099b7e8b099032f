"""What users stored with release 0.4.0 still opens."""

import shutil

from toy import ROOT, fairseq, rtv, train, translations

from rtv_fairseq import Translator

RELEASED = ROOT / "tests" / "released"


def test_its_model_translates():
    translator = Translator(RELEASED / "model")
    assert translator.translate(["猫、川、雪"]) == ["cat river snow"]
    assert translator.translate(["猫、川、雪"], [[["rivers", "river"]]]) == ["cat river snow"]


def test_its_checkpoints_translate_its_data_folder(kind):
    flags = "--path", RELEASED / f"{kind}.pt", "--gen-subset", "valid"
    outputs = translations(fairseq("generate", RELEASED / "data", *flags))
    assert outputs[:2] == ["dog snow river", "snow rain mountain bridge"]


def test_its_training_resumes_and_exports(tmp_path):
    last = shutil.copy(RELEASED / "rtv_transformer.pt", tmp_path / "checkpoint_last.pt")
    sizes = (
        "--encoder-embed-dim 32 --encoder-ffn-embed-dim 32 --encoder-layers 1 --decoder-layers 1"
    )
    log = train(RELEASED / "data", tmp_path, "rtv_transformer_tiny", 252, *sizes.split())
    assert "@ 250 updates" in log.stdout + log.stderr
    rtv("export", last, "--data", RELEASED / "data", "--out", tmp_path / "model")
    assert Translator(tmp_path / "model").translate(["猫、川、雪"]) == ["cat river snow"]
