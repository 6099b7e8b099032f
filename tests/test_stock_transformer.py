"""The guarantee on a stock fairseq Transformer, with data from `fairseq-preprocess`."""

import argparse

import pytest
import sentencepiece as spm
import torch
from guarantee import AWKWARD, assert_all
from test_fairseq_commands import TINY_TRANSFORMER
from toy import assert_refused, fairseq, pairs, rtv, run, train, translations, write

from rtv_fairseq import Translator
from rtv_fairseq.tasks.checkpoints import read_checkpoint
from rtv_fairseq.text.files import read_lines


@pytest.fixture(scope="module", params=["joined", "separate"])
def stock(request, corpus, tmp_path_factory):
    """Its folder, and its SentencePiece models."""
    folder, joined = tmp_path_factory.mktemp("stock"), request.param == "joined"
    models = {}
    for language in ("ja", "en"):
        text = [corpus / f"train.{code}" for code in (("ja", "en") if joined else [language])]
        options = {"vocab_size": 80, "hard_vocab_limit": False, "minloglevel": 2}
        spm.SentencePieceTrainer.train(input=text, model_prefix=folder / language, **options)
        models[language] = folder / f"{language}.model"
        pieces = spm.SentencePieceProcessor(str(models[language])).encode_as_pieces
        for split in ("train", "dev", "test"):
            spelt = (" ".join(pieces(line)) for line in read_lines(corpus / f"{split}.{language}"))
            write(folder / f"{split}.{language}", spelt)
    splits = (
        "--trainpref",
        folder / "train",
        "--validpref",
        folder / "dev",
        "--testpref",
        folder / "test",
    )
    flags = "-sja", "-ten", "--destdir", folder / "data", *["--joined-dictionary"] * joined
    run("fairseq-preprocess", *splits, *flags)
    sharing = ["--share-all-embeddings"] * joined
    train(
        folder / "data",
        folder,
        "transformer",
        120 if joined else 2,
        *TINY_TRANSFORMER,
        "--task",
        "translation",
        "--decoder-normalize-before",
        *sharing,
    )
    return folder, [models["ja"]] if joined else list(models.values())


def flags_for(folder, models):
    flags = [
        "--path",
        folder / "checkpoint_last.pt",
        "--bpe",
        "sentencepiece",
        "--sentencepiece-model",
    ]
    return [
        *flags,
        models[0],
        *(["--rtv-target-sentencepiece-model", models[1]] if models[1:] else []),
    ]


def test_exported_it_keeps_the_guarantee_and_translates_as_fairseq_does(stock, tmp_path):
    folder, models = stock
    # As older releases of fairseq stored it.
    checkpoint = read_checkpoint(folder / "checkpoint_last.pt")
    args = argparse.Namespace(**vars(checkpoint["cfg"]["model"]) | {"user_dir": "/absent"})
    torch.save({"args": args, "model": checkpoint["model"]}, old := tmp_path / "old.pt")
    flags = "--data", folder / "data", "--out", tmp_path / "model"
    assert_refused(rtv("export", old, *flags, check=False), "--sentencepiece-model")
    rtv("export", old, *flags, "--sentencepiece-model", *models)
    translator = Translator(tmp_path / "model", precision="fp32")
    assert_all(AWKWARD, translator.translate(*zip(*AWKWARD, strict=True)))
    if len(models) == 1:
        free = fairseq("generate", folder / "data", *flags_for(folder, models), "--beam", 1)
        assert translator.translate([source for source, _ in pairs(11, seed=3)]) == translations(
            free
        )


def test_generate_and_interactive_keep_the_guarantee(stock, tmp_path):
    folder, models = stock
    cases = [
        (source, terms) for (source, _), (_, terms) in zip(pairs(11, seed=3), AWKWARD, strict=True)
    ]
    terms = write(tmp_path / "terms.tsv", ["\t".join(terms) for _, terms in cases])
    flags = flags_for(folder, models)
    assert_all(
        cases, translations(fairseq("generate", folder / "data", *flags, "--rtv-file", terms))
    )
    typed = "".join("\t".join([source, *terms]) + "\n" for source, terms in cases)
    assert_all(
        cases,
        translations(fairseq("interactive", folder / "data", *flags, "--constraints", stdin=typed)),
    )
