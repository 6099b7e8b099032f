"""Reading text as people save it, and writing so that nothing is left half-written."""

import gzip
import logging
import lzma
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bs4.dammit import UnicodeDammit

from rtv_fairseq.errors import RtvError, counted

PathLike = str | os.PathLike[str]

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
_ENCODINGS = ["utf-8", "cp932", "utf-16le", "utf-16be"]

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def suffix_of(path: PathLike) -> str:
    """In lower case, and before any .gz or .xz."""
    name = Path(Path(path).name.lower())
    return (Path(name.stem) if name.suffix in _OPENERS else name).suffix


def read_bytes(path: PathLike, at_most: int = -1) -> bytes:
    """The file's content, unpacked if its name ends in .gz or .xz."""
    try:
        with _OPENERS.get(Path(path).suffix, open)(path, "rb") as file:
            return bytes(file.read(at_most))
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise RtvError(f"Cannot read {path}: {getattr(error, 'strerror', 0) or error}.") from None


def decode(data: bytes, name: PathLike, first_line: int = 1) -> str:
    """Text from UTF-8, CP932, or UTF-16 with a byte order mark."""
    result = UnicodeDammit(data, user_encodings=_ENCODINGS[:2])
    text = result.unicode_markup or ""
    known = result.original_encoding in _ENCODINGS and not result.contains_replacement_characters
    if data and (not known or "\0" in text):
        shown = data.decode(errors="replace").replace("\0", "\ufffd")
        line = first_line + shown.partition("\ufffd")[0].count("\n")
        raise RtvError(
            f"{name}, line {line}: this is not text in UTF-8, UTF-16 or CP932. Save it as UTF-8."
        )
    return text


def split_lines(text: str) -> list[str]:
    """Lines as `wc -l` counts them: U+2028, U+0085 and a stray CR do not end one."""
    lines = text.split("\n" if "\n" in text else "\r")
    if not lines[-1]:
        lines.pop()
    return [line.rstrip("\r") for line in lines]


def read_text(path: PathLike) -> str:
    return decode(read_bytes(path), path)


def read_lines(path: PathLike) -> list[str]:
    return split_lines(read_text(path))


def require_same_length(name: PathLike, lines: Sized, other: PathLike, other_lines: Sized) -> None:
    if len(lines) != len(other_lines):
        raise RtvError(
            f"{name} has {counted(len(lines), 'line')} but {other} has {len(other_lines):,}. "
            "Give one line for each sentence."
        )


@contextmanager
def _staged(path: Path) -> Iterator[Path]:
    """A name beside `path` that takes its place if the block succeeds."""
    try:
        scratch = tempfile.TemporaryDirectory(dir=path.parent, prefix=".rtv-")
    except OSError as error:
        raise RtvError(f"Cannot write {path}: {error.strerror}.") from None
    with scratch:
        staged = Path(scratch.name, "new")
        yield staged
        if path.exists():
            shutil.copymode(path, staged)
        staged.replace(path)


@contextmanager
def replacing_file(path: PathLike) -> Iterator[Path]:
    """Yield a name to write to. The file at `path` changes only once the block succeeds."""
    target = Path(path)
    if target.is_dir():
        raise RtvError(f"Cannot write {path}: it is a folder.")
    if target.exists() and not target.is_file():
        yield target  # a device or a pipe cannot be replaced
        return
    with _staged(target.resolve()) as staged:
        yield staged


@contextmanager
def new_folder(path: PathLike) -> Iterator[Path]:
    """Yield an empty folder that appears at `path` once the block succeeds."""
    target = Path(path).resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise RtvError(f"{path} already exists. Remove it, or choose another name.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with _staged(target) as staged:
        staged.mkdir()
        yield staged
