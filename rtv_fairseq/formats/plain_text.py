"""Plain text, with one segment a line."""

import sys
from collections.abc import Iterable
from typing import BinaryIO

from rtv_fairseq.formats.choosing import refuse_markup
from rtv_fairseq.limits import check_source
from rtv_fairseq.text.files import STDIN, PathLike, decode, read_bytes, split_lines


def line_names(name: PathLike, count: int, first: int = 1) -> list[str]:
    return [f"{name}, line {number}" for number in range(first, first + count)]


def read_sources(path: PathLike | None, language: str, is_surely_text: bool = True) -> list[str]:
    data = read_bytes(path) if path else sys.stdin.buffer.read()
    if not is_surely_text:
        refuse_markup(data, path or STDIN)
    lines = split_lines(decode(data, path or STDIN, [language]))
    for line, where in zip(lines, line_names(path or STDIN, len(lines)), strict=True):
        check_source(line, where)
    return lines


def write_lines(file: BinaryIO, lines: Iterable[str]) -> None:
    file.write("".join(f"{line}\n" for line in lines).encode())
    file.flush()
