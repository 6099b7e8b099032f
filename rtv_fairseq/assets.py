"""What a data folder and a model folder share: languages, vocabularies and lexical tables."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from rtv_fairseq.errors import RtvError
from rtv_fairseq.terms.lexical_table import LexicalTable, WordTable
from rtv_fairseq.terms.term_file import Terms, read_terms
from rtv_fairseq.text.files import PathLike, read_lines, require_same_length
from rtv_fairseq.text.vocabulary import Vocabulary

DATA_FORMAT, MODEL_FORMAT = 1, 3
MANIFEST = "rtv.json"
PIECE_TABLE = "pieces.npz"
WORD_TABLE = "words.npz"


def vocabulary_file(language: str) -> str:
    return f"spm.{language}.model"


def write_manifest(folder: Path, source_lang: str, target_lang: str, **more: Any) -> None:
    manifest = {
        "format": DATA_FORMAT,
        "source_lang": source_lang,
        "target_lang": target_lang,
        **more,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """Report whatever goes wrong in the block as damage to this file."""
    try:
        yield path
    except RtvError:
        raise
    except FileNotFoundError:
        raise RtvError(f"{path.parent} is damaged: {path.name} is missing.") from None
    except (
        OSError,
        EOFError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        cause = str(error).partition("\n")[0]
        raise RtvError(f"{path.parent} is damaged: cannot read {path.name} ({cause}).") from None


class HeldOut(NamedTuple):
    sources: list[str]
    references: list[str]
    terms: list[Terms]


class Assets:
    """Each part is read when it is first needed."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        if not self.folder.is_dir():
            raise RtvError(f"There is no folder {folder}.")
        if not (self.folder / MANIFEST).is_file():
            raise RtvError(
                f"{folder} has no {MANIFEST}: it is damaged, "
                "or was not made by `rtv prepare` or `rtv export`."
            )
        with reading(self.folder / MANIFEST) as path:
            self.manifest: dict[str, Any] = json.loads(path.read_bytes())
            if self.manifest["format"] > MODEL_FORMAT:
                raise RtvError(
                    f"{folder} has format {self.manifest['format']}, and this release reads up to "
                    f"format {MODEL_FORMAT}. Upgrade rtv_fairseq."
                )
            self.source_lang: str = self.manifest["source_lang"]
            self.target_lang: str = self.manifest["target_lang"]

    def _vocabulary(self, language: str) -> Vocabulary:
        with reading(self.folder / vocabulary_file(language)) as path:
            vocabulary = Vocabulary(path.read_bytes())
            if not len(vocabulary):
                raise EOFError("it is empty")
            return vocabulary

    @cached_property
    def source(self) -> Vocabulary:
        return self._vocabulary(self.source_lang)

    @cached_property
    def target(self) -> Vocabulary:
        return self._vocabulary(self.target_lang)

    @cached_property
    def piece_table(self) -> LexicalTable:
        with reading(self.folder / PIECE_TABLE) as path:
            return LexicalTable.load(path)

    @cached_property
    def word_table(self) -> WordTable:
        with reading(self.folder / WORD_TABLE) as path:
            return WordTable.load(path)

    def held_out(self, split: str, term_file: PathLike | None = None) -> HeldOut | None:
        """A data folder's raw dev or test text, with `term_file` or else its own terms."""
        source = self.folder / f"{split}.{self.source_lang}"
        if not source.exists():
            return None
        sources = read_lines(source)
        own_terms = self.folder / f"{split}.rtv"
        term_file = term_file or (own_terms if own_terms.exists() else None)
        terms = (
            read_terms(term_file, len(sources), source, (self.source_lang, self.target_lang))
            if term_file
            else [[] for _ in sources]
        )
        target = self.folder / f"{split}.{self.target_lang}"
        references = read_lines(target) if target.exists() else [""] * len(sources)
        require_same_length(target, references, source, sources)
        return HeldOut(sources, references, terms)

    def copy_to(self, folder: Path) -> None:
        vocabularies = map(vocabulary_file, (self.source_lang, self.target_lang))
        for name in (*vocabularies, PIECE_TABLE, WORD_TABLE):
            with reading(self.folder / name) as path:
                shutil.copyfile(path, folder / name)
