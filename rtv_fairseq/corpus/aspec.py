"""`rtv aspec`: ASPEC's files, and WAT's term lists for them, as plain parallel text."""

import re
from pathlib import Path

from rtv_fairseq.corpus.parallel_text import save_lines
from rtv_fairseq.errors import RtvError, counted
from rtv_fairseq.limits import check_source
from rtv_fairseq.terms.term_file import format_terms, read_terms
from rtv_fairseq.text.files import new_folder, read_lines
from rtv_fairseq.text.words import single_spaced

_HELD_OUT_FIELDS = ("document", "sentence", "Japanese", "English")
_TRAINING_FIELDS = ("score", *_HELD_OUT_FIELDS)
_SEPARATOR = re.compile(r"(?<=\s)\|\|\|(?=\s|$)")
_DATE = re.compile("(?<=.)［[０-９．]+］$")  # of an abstract; WAT's baseline strips it too


def _read_pairs(path: Path, names: tuple[str, ...]) -> list[tuple[str, str]]:
    pairs = []
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        where, fields = f"{path}, line {number}", _SEPARATOR.split(line)
        if len(fields) != len(names):
            raise RtvError(
                f"{where}: there should be {len(names)} fields ({' ||| '.join(names)}), "
                f"and it has {counted(len(fields), 'field')}."
            )
        japanese, english = map(single_spaced, fields[-2:])
        if "score" in names:
            try:
                float(fields[0])
            except ValueError:
                raise RtvError(
                    f"{where}: the score {fields[0].strip()!r} is not a number."
                ) from None
        else:
            check_source(japanese, where)
        pairs.append((_DATE.sub("", japanese).rstrip(), english))
    if not pairs:
        raise RtvError(f"{path} is empty.")
    return pairs


def _save_pairs(prefix: Path, pairs: list[tuple[str, str]]) -> None:
    for side, language in enumerate(("ja", "en")):
        save_lines(prefix.with_suffix(f".{language}"), (pair[side] for pair in pairs))


def unpack_aspec(aspec: Path, out: Path) -> None:
    """The training pairs keep ASPEC's order, which is the best aligned first."""
    with new_folder(out) as folder:
        for split in ("dev", "test"):
            pairs = _read_pairs(path := aspec / split / f"{split}.txt", _HELD_OUT_FIELDS)
            terms = read_terms(aspec / f"{split}.dic.en", len(pairs), path)
            _save_pairs(folder / split, pairs)
            save_lines(folder / f"{split}-terms.tsv", format_terms(terms))
        files = [aspec / "train" / f"train-{part}.txt" for part in (1, 2, 3)]
        training = [pair for path in files for pair in _read_pairs(path, _TRAINING_FIELDS)]
        _save_pairs(folder / "train", training)
