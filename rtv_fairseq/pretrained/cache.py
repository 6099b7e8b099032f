"""Where a Hugging Face model is kept once it is converted."""

import hashlib
import logging
import os
import shutil
import tempfile
from pathlib import Path

import platformdirs
from filelock import FileLock

from rtv_fairseq.pretrained.folder import CONVERTED_FORMAT
from rtv_fairseq.pretrained.hub import download
from rtv_fairseq.pretrained.hugging_face import convert
from rtv_fairseq.text.files import new_folder

logger = logging.getLogger(__name__)


def _identity(model: str) -> object:
    """A folder's changes with its files. A name's does not, so a known name needs no network."""
    if not (folder := Path(model)).is_dir():
        return model
    files = sorted(path for path in folder.iterdir() if path.is_file())
    return str(folder.resolve()), [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files]


def converted(model: str, exact: bool) -> Path:
    """The folder for a name or a folder. It appears whole or not at all, and one job makes it."""
    root = Path(os.environ.get("RTV_CACHE") or platformdirs.user_cache_path("rtv_fairseq"))
    key = hashlib.sha256(repr((_identity(model), exact, CONVERTED_FORMAT)).encode()).hexdigest()
    entry = root / f"{Path(model).resolve().name}-{key[:16]}"
    if (result := entry / "model").exists():
        return result
    entry.mkdir(parents=True, exist_ok=True)
    with FileLock(entry / "lock"):
        if not result.exists():
            for leftover in entry.glob(".rtv-*"):  # of a job that was killed
                shutil.rmtree(leftover)
            logger.info("Converting %s, once, into %s", model, entry)
            with (
                new_folder(result) as folder,
                tempfile.TemporaryDirectory(None, ".rtv-", entry) as own,
            ):
                if not Path(model).is_dir():
                    download(model, Path(own))
                convert(Path(model if Path(model).is_dir() else own), model, folder, exact)
    return result
