"""`rtv prepare`: vocabularies, binarised text and lexical tables, in one data folder."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from rtv_fairseq.assets import PIECE_TABLE, WORD_TABLE, Assets, vocabulary_file, write_manifest
from rtv_fairseq.corpus.alignment import NumberedText, align_pieces, align_words
from rtv_fairseq.corpus.parallel_text import Split, read_split, save_lines
from rtv_fairseq.errors import RtvError, counted
from rtv_fairseq.terms.term_file import format_terms, read_terms
from rtv_fairseq.text.files import new_folder
from rtv_fairseq.text.vocabulary import DEL, EOS, Vocabulary

logger = logging.getLogger(__name__)

_LINES_AT_ONCE = 10_000


class Pieces(NamedTuple):
    """Where a data folder's vocabularies and tables come from."""

    sizes: tuple[int, int] = (4_000, 4_000)
    text: str | None = None  # the prefix of other text to fit the vocabularies to
    reuse: Path | None = None
    extends_tables: bool = False


def _read_training_split(prefix: str, languages: tuple[str, str]) -> Split:
    split = read_split(prefix, languages)
    kept = [bool(a.strip() and b.strip()) for a, b in zip(*split.lines.values(), strict=True)]
    if not any(kept):
        raise RtvError(f"No line of {split.files[languages[0]]} has text on both sides.")
    if not all(kept):
        logger.warning("Left out %s with an empty side.", counted(kept.count(False), "pair"))
    for language, lines in split.lines.items():
        split.lines[language] = [line for line, keep in zip(lines, kept, strict=True) if keep]
    return split


def _read_held_out_split(prefix: str, languages: tuple[str, str]) -> Split:
    split = read_split(prefix, languages)
    if Path(f"{prefix}.rtv").exists():
        source = languages[0]
        split.terms = read_terms(
            f"{prefix}.rtv", len(split.lines[source]), split.files[source], languages
        )
    return split


def _encode(lines: Sequence[str], vocabulary: Vocabulary, label: str) -> NumberedText:
    def sentences() -> Iterator[list[int]]:
        with tqdm(total=len(lines), desc=label, unit=" lines", disable=None) as progress:
            for start in range(0, len(lines), _LINES_AT_ONCE):
                chunk = lines[start : start + _LINES_AT_ONCE]
                yield from vocabulary.encode_all(chunk)
                progress.update(len(chunk))

    return NumberedText.of(sentences())


def _write_binarised(text: NumberedText, prefix: Path, vocabulary_size: int) -> None:
    """fairseq's memory-mapped format, with EOS after each sentence."""
    from fairseq.data.indexed_dataset import MMapIndexedDataset, best_fitting_int_dtype

    dtype = best_fitting_int_dtype(vocabulary_size)
    np.insert(text.units, text.starts[1:], EOS).astype(dtype).tofile(f"{prefix}.bin")
    with MMapIndexedDataset.Index.writer(f"{prefix}.idx", dtype) as index:
        index.write((np.diff(text.starts) + 1).tolist())


def _train_vocabularies(text: Split, train: Split, sizes: tuple[int, int], folder: Path) -> None:
    source_lang = next(iter(train.lines))
    for language, lines in tqdm(text.lines.items(), desc="SentencePiece", disable=None):
        name, size = str(text.files[language]), sizes[language != source_lang]
        source = train.lines[language] if language == source_lang else None
        vocabulary = Vocabulary.train(lines, size, name, source)
        (folder / vocabulary_file(language)).write_bytes(vocabulary.model)


def _train_tables(
    train: Split, pieces: list[NumberedText], assets: Assets, known: Assets | None
) -> None:
    def words() -> None:
        sources, targets = (
            tqdm(lines, desc=f"Words of {language}", unit=" lines", disable=None)
            for language, lines in train.lines.items()
        )
        languages = assets.source_lang, assets.target_lang
        table = align_words(sources, targets, *languages, known.word_table if known else None)
        table.save(assets.folder / WORD_TABLE)

    def subwords() -> None:
        sizes = len(assets.source), len(assets.target)
        table = align_pieces(pieces[0], pieces[1], *sizes, known.piece_table if known else None)
        table.save(assets.folder / PIECE_TABLE)

    # eflomal is a process of its own, so two threads keep two cores busy.
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(subwords), pool.submit(words)]
        for job in tqdm(as_completed(jobs), total=len(jobs), desc="Aligning", disable=None):
            job.result()


def _check_languages(languages: tuple[str, str], reused: Assets | None) -> None:
    if reused and (reused.source_lang, reused.target_lang) != languages:
        raise RtvError(
            f"{reused.folder} is for {reused.source_lang} to {reused.target_lang}, "
            f"not {' to '.join(languages)}."
        )


def prepare(
    prefixes: dict[str, str], languages: tuple[str, str], out: Path, pieces: Pieces
) -> None:
    """Make the data folder `out` from the splits `train`, `valid` and perhaps `test`."""
    reused = Assets(pieces.reuse) if pieces.reuse else None
    _check_languages(languages, reused)
    with new_folder(out) as folder:
        splits = {
            name: (_read_training_split if name == "train" else _read_held_out_split)(p, languages)
            for name, p in prefixes.items()
        }
        write_manifest(folder, *languages)
        if reused:
            reused.copy_to(folder)
        else:
            own = _read_training_split(pieces.text, languages) if pieces.text else None
            _train_vocabularies(own or splits["train"], splits["train"], pieces.sizes, folder)
        assets = Assets(folder)

        training_pieces = []
        for language, vocabulary in zip(languages, (assets.source, assets.target), strict=True):
            # fairseq's dictionary supplies the four symbols before DEL itself.
            entries = [f"{piece} 1" for piece in vocabulary.pieces[DEL:]]
            save_lines(folder / f"dict.{language}.txt", entries)
            for name, split in splits.items():
                text = _encode(split.lines[language], vocabulary, f"{name}.{language}")
                prefix = folder / f"{name}.{'-'.join(languages)}.{language}"
                _write_binarised(text, prefix, len(vocabulary))
                if name == "train":
                    training_pieces.append(text)
                else:
                    save_lines(folder / f"{name}.{language}", split.lines[language])
        for name, split in splits.items():
            if split.terms is not None:
                save_lines(folder / f"{name}.rtv", format_terms(split.terms))
        if not reused or pieces.extends_tables:
            _train_tables(splits["train"], training_pieces, assets, reused)
