"""`rtv tune`."""

import json
import tempfile
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

import torch

from rtv_fairseq.assets import Assets
from rtv_fairseq.errors import RtvError
from rtv_fairseq.exported.export import write_model
from rtv_fairseq.models.loading import model_of
from rtv_fairseq.tasks.checkpoints import read_checkpoint
from rtv_fairseq.text.files import replacing_file
from rtv_fairseq.translator import Translator
from rtv_fairseq.tuning import tune


def run(args: Namespace) -> None:
    assets, checkpoint = Assets(args.data), read_checkpoint(args.checkpoint)
    model = model_of(checkpoint, args.checkpoint, assets)
    if not model.engine(assets, exact=True).settings:
        raise RtvError(f"{args.checkpoint} holds a model whose search has no settings.")
    read = (assets.held_out("valid", term_file) for term_file in args.rtv_file or [None])
    if not (sets := [valid for valid in read if valid]):
        raise RtvError(f"{args.data} has no validation text. Give the data folder as --data.")
    # Exported, the model is several times as fast, and is what most people will run.
    with tempfile.TemporaryDirectory() as folder:
        write_model(model.network, model.search, assets, Path(folder))
        settings = asdict(tune(Translator(folder, beam=args.beam).engine, sets, args.beam))
    vars(checkpoint["cfg"]["model"]).update(settings)
    with replacing_file(args.checkpoint) as staged:
        torch.save(checkpoint, staged)
    print(json.dumps(settings))
