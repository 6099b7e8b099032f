"""`rtv export`."""

from argparse import Namespace

from rtv_fairseq.assets import Assets
from rtv_fairseq.exported.export import write_model
from rtv_fairseq.models.loading import model_of
from rtv_fairseq.tasks.checkpoints import read_checkpoint
from rtv_fairseq.text.files import new_folder


def run(args: Namespace) -> None:
    assets = Assets(args.data)
    model = model_of(read_checkpoint(args.checkpoint), args.checkpoint, assets)
    with new_folder(args.out) as folder:
        write_model(model.network, model.search, assets, folder)
