"""Raw parallel text: `PREFIX.ja` and `PREFIX.en`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rtv_fairseq.errors import RtvError
from rtv_fairseq.terms.term_file import Terms
from rtv_fairseq.text.files import read_lines, require_same_length


@dataclass
class Split:
    """Raw text by language, with its term list where there is one."""

    files: dict[str, Path]
    lines: dict[str, list[str]]
    terms: list[Terms] | None = None


def _corpus_file(prefix: str, language: str) -> Path:
    names = [Path(f"{prefix}.{language}{packing}") for packing in ("", ".xz", ".gz")]
    for name in names:
        if name.exists():
            return name
    raise RtvError(f"There is no {names[0]}, plain or with .xz or .gz.")


def read_split(prefix: str, languages: tuple[str, str]) -> Split:
    if languages[0] == languages[1] or not all(re.fullmatch(r"\w+", code) for code in languages):
        raise RtvError(
            "-s and -t need two different codes of letters, digits and underscores, "
            f"not {' and '.join(languages)}."
        )
    files = {language: _corpus_file(prefix, language) for language in languages}
    lines = {language: read_lines(path, language) for language, path in files.items()}
    source, target = languages
    require_same_length(files[source], lines[source], files[target], lines[target])
    if not lines[source]:
        raise RtvError(f"{files[source]} is empty.")
    return Split(files, lines)


def save_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)
