"""Reading text as people save it, and writing so that nothing is left half-written."""

import codecs
import gzip
import logging
import lzma
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO

from bs4.dammit import UnicodeDammit

from rtv_fairseq.errors import RtvError, counted
from rtv_fairseq.text.words import base_language

PathLike = str | os.PathLike[str]
STDIN = "standard input"

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
_STREAMS = {
    **dict.fromkeys(["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"], 1),
    **dict.fromkeys(["/dev/stderr", "/dev/fd/2", "/proc/self/fd/2"], 2),
}
# EUC-JP goes first: its bytes are mostly valid CP932 too, but seldom the other way round.
_OLDER = {
    "cp1252": "en de fr es it pt nl sv da no nb fi is ca eu gl id ms af",
    "euc-jp cp932": "ja",
    "gb18030": "zh",
    "cp949": "ko",
    "cp1250": "pl cs sk hu sl hr ro",
    "cp1251": "ru uk bg be",
}
_named: ContextVar[str | None] = ContextVar("encoding", default=None)

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def suffix_of(path: PathLike) -> str:
    """In lower case, and before any .gz or .xz."""
    name = Path(Path(path).name.lower())
    return (Path(name.stem) if name.suffix in _OPENERS else name).suffix


def read_bytes(path: PathLike, at_most: int = -1) -> bytes:
    """The file's content, unpacked if its name ends in .gz or .xz."""
    try:
        with _OPENERS.get(Path(path).suffix.lower(), open)(path, "rb") as file:
            return bytes(file.read(at_most))
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise RtvError(f"Cannot read {path}: {getattr(error, 'strerror', 0) or error}.") from None


@contextmanager
def named_encoding(name: str | None) -> Iterator[None]:
    """Text that is read in the block, and is not Unicode, has this encoding."""
    try:
        "a".encode(name or "utf-8")
    except LookupError:
        raise RtvError(
            f"There is no encoding {name!r}. Try cp1252, cp932, euc-jp or gbk."
        ) from None
    token = _named.set(name or _named.get())
    try:
        yield
    finally:
        _named.reset(token)


def _older_encodings(languages: Sequence[str]) -> list[str]:
    """Those that fit text in all these languages. Any of them holds English too."""
    codes = set(map(base_language, languages))
    fitting = [names for names, listed in _OLDER.items() if codes - {"en"} <= set(listed.split())]
    return fitting[0].split() if codes and fitting else []


def decode(data: bytes, name: PathLike, languages: Sequence[str] = (), first_line: int = 1) -> str:
    return text_and_encoding(data, name, languages, first_line)[0]


def text_and_encoding(
    data: bytes, name: PathLike, languages: Sequence[str] = (), first_line: int = 1
) -> tuple[str, str]:
    """Text from UTF-8, UTF-16 with a byte order mark, or an older encoding of its languages."""
    older = [named] if (named := _named.get()) else _older_encodings(languages)
    result = UnicodeDammit(data, user_encodings=["utf-8", *older])
    text, offered = result.unicode_markup or "", ["utf-8", "utf-16le", "utf-16be", *older]
    known = codecs.lookup(result.original_encoding or "ascii").name in (
        codecs.lookup(e).name for e in offered
    )
    if data and (not known or result.contains_replacement_characters or "\0" in text):
        shown = data.decode(errors="replace").replace("\0", "\ufffd")
        line = first_line + shown.partition("\ufffd")[0].count("\n")
        raise RtvError(
            f"{name}, line {line}: this is not text in {', '.join(['UTF-8', 'UTF-16', *older])}. "
            "Save it as UTF-8, or give its --encoding."
        )
    return text, codecs.lookup(result.original_encoding or "utf-8").name


def split_lines(text: str) -> list[str]:
    """Lines as `wc -l` counts them: U+2028, U+0085 and a stray CR do not end one."""
    lines = text.split("\n" if "\n" in text else "\r")
    if not lines[-1]:
        lines.pop()
    return [line.rstrip("\r") for line in lines]


def read_text(path: PathLike, *languages: str) -> str:
    return decode(read_bytes(path), path, languages)


def read_lines(path: PathLike, *languages: str) -> list[str]:
    return split_lines(read_text(path, *languages))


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
    if target.exists() and not target.stat().st_mode & 0o222:
        raise RtvError(f"Cannot write {path}: it is read-only.")
    if (resolved := Path(os.path.realpath(target))).is_symlink():
        raise RtvError(f"Cannot write {path}: its links make a loop.")
    with _staged(resolved) as staged:
        yield staged


@contextmanager
def writing(path: PathLike, inputs: Iterable[PathLike | None]) -> Iterator[BinaryIO]:
    """A file that appears only when the block is complete. It is packed if its name says so."""
    if stream := _STREAMS.get(os.fspath(path)):  # it may be a file that is open for appending
        with open(stream, "ab", closefd=False) as file:
            yield file
        return
    if os.path.isfile(path):
        existing = os.stat(path)
        used = [os.stat(given) for given in inputs if given and os.path.exists(given)]
        if any(os.path.samestat(existing, other) for other in used):
            raise RtvError(f"{path} is also an input. Give another name to -o.")
    opener = _OPENERS.get(Path(path).suffix.lower(), open)
    with replacing_file(path) as staged, opener(staged, "wb") as file:
        yield file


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
