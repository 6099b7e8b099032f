"""Plain text, with one segment a line."""

import sys
from collections.abc import Iterable
from typing import BinaryIO

from rtv_fairseq.limits import check_source
from rtv_fairseq.text.files import PathLike, decode, read_lines, split_lines

STDIN = "standard input"


def line_names(name: PathLike, count: int, first: int = 1) -> list[str]:
    return [f"{name}, line {number}" for number in range(first, first + count)]


def read_sources(path: PathLike | None, language: str) -> list[str]:
    lines = (
        read_lines(path, language)
        if path
        else split_lines(decode(sys.stdin.buffer.read(), STDIN, [language]))
    )
    for line, where in zip(lines, line_names(path or STDIN, len(lines)), strict=True):
        check_source(line, where)
    return lines


def write_lines(file: BinaryIO, lines: Iterable[str]) -> None:
    file.write("".join(f"{line}\n" for line in lines).encode())
    file.flush()
