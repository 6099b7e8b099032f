"""A command's input and output."""

import codecs
import os
import select
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from rtv_fairseq.errors import RtvError
from rtv_fairseq.formats.choosing import refuse_markup
from rtv_fairseq.limits import MAX_LINE_CHARACTERS
from rtv_fairseq.text.files import STDIN, PathLike, decode, split_lines, writing

_READ_BYTES = 1 << 18
_BYTES_A_CHARACTER = 4


def arriving_lines(language: str, is_surely_text: bool) -> Iterator[list[str]]:
    """Whatever complete lines standard input has ready, so that a caller can wait for each."""
    descriptor, waiting, first = sys.stdin.fileno(), b"", 1
    while block := os.read(descriptor, _READ_BYTES):
        waiting += block
        if first == 1 and not is_surely_text:
            refuse_markup(waiting, STDIN)
        if first == 1 and waiting.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            waiting += sys.stdin.buffer.read()  # its lines cannot be told apart as bytes
            break
        if len(waiting) < _READ_BYTES and select.select([descriptor], [], [], 0)[0]:
            continue
        complete, newline, waiting = waiting.rpartition(b"\n")
        if newline:
            yield (lines := split_lines(decode(complete + newline, STDIN, [language], first)))
            first += len(lines)
        if len(waiting) - waiting.rfind(b"\r") > _BYTES_A_CHARACTER * MAX_LINE_CHARACTERS + 1:
            limit = f"the limit of {MAX_LINE_CHARACTERS:,} characters"
            raise RtvError(f"{STDIN}, line {first}: the source is longer than {limit}.")
    if waiting:
        yield split_lines(decode(waiting, STDIN, [language], first))


@contextmanager
def output(path: str | None, inputs: Iterable[PathLike | None]) -> Iterator[BinaryIO]:
    """Standard output, or a file that appears only when the block is complete."""
    if path in (None, "-"):
        yield sys.stdout.buffer
        return
    assert path is not None
    with writing(path, inputs) as file:
        yield file
