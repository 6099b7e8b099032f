"""A command's input and output."""

import codecs
import os
import select
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from rtv_fairseq.errors import RtvError
from rtv_fairseq.limits import MAX_LINE_CHARACTERS, check_source
from rtv_fairseq.text.files import PathLike, decode, read_lines, replacing_file, split_lines

STDIN = "standard input"
_READ_BYTES = 1 << 18
_BYTES_A_CHARACTER = 4


def line_names(name: PathLike, count: int, first: int = 1) -> list[str]:
    return [f"{name}, line {number}" for number in range(first, first + count)]


def read_sources(path: str | None) -> list[str]:
    lines = read_lines(path) if path else split_lines(decode(sys.stdin.buffer.read(), STDIN))
    for line, where in zip(lines, line_names(path or STDIN, len(lines)), strict=True):
        check_source(line, where)
    return lines


def arriving_lines() -> Iterator[list[str]]:
    """Whatever complete lines standard input has ready, so that a caller can wait for each."""
    descriptor, waiting, first = sys.stdin.fileno(), b"", 1
    while block := os.read(descriptor, _READ_BYTES):
        waiting += block
        if first == 1 and waiting.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            waiting += sys.stdin.buffer.read()  # its lines cannot be told apart as bytes
            break
        if len(waiting) < _READ_BYTES and select.select([descriptor], [], [], 0)[0]:
            continue
        complete, newline, waiting = waiting.rpartition(b"\n")
        if newline:
            yield (lines := split_lines(decode(complete + newline, STDIN, first)))
            first += len(lines)
        if len(waiting) - waiting.rfind(b"\r") > _BYTES_A_CHARACTER * MAX_LINE_CHARACTERS + 1:
            limit = f"the limit of {MAX_LINE_CHARACTERS:,} characters"
            raise RtvError(f"{STDIN}, line {first}: the source is longer than {limit}.")
    if waiting:
        yield split_lines(decode(waiting, STDIN, first))


@contextmanager
def output(path: str | None, inputs: Iterable[PathLike | None]) -> Iterator[BinaryIO]:
    """Standard output, or a file that appears only when the block is complete."""
    if path in (None, "-"):
        yield sys.stdout.buffer
        return
    assert path is not None
    if Path(path).is_file():
        existing = os.stat(path)
        used = [os.stat(given) for given in inputs if given and os.path.exists(given)]
        if any(os.path.samestat(existing, other) for other in used):
            raise RtvError(f"{path} is also an input. Give another name to -o.")
    with replacing_file(path) as staged, staged.open("wb") as file:
        yield file


def write_lines(file: BinaryIO, lines: Iterable[str]) -> None:
    file.write("".join(f"{line}\n" for line in lines).encode())
    file.flush()
