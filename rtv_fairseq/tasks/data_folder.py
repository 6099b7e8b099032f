"""What the task needs of a data folder, be it from `rtv prepare` or from `fairseq-preprocess`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fairseq.data.data_utils import infer_language_pair

from rtv_fairseq.assets import MANIFEST, Assets, reading, vocabulary_file
from rtv_fairseq.errors import RtvError
from rtv_fairseq.text.files import PathLike
from rtv_fairseq.text.vocabulary import Vocabulary


class DataFolder(NamedTuple):
    path: Path
    languages: tuple[str, str]
    tokenizers: tuple[Path, Path]  # the SentencePiece models
    assets: Assets | None  # of a folder from `rtv prepare`

    @classmethod
    def open(
        cls, folder: PathLike, languages: Sequence[str | None], tokenizers: Sequence[PathLike]
    ) -> "DataFolder":
        """A folder of ours needs neither `languages` nor `tokenizers`."""
        path = Path(folder)
        if (path / MANIFEST).exists() or not path.is_dir():
            assets = Assets(path)
            own = assets.source_lang, assets.target_lang
            if (languages[0] or own[0], languages[1] or own[1]) != own:
                raise RtvError(f"{path} is for {' to '.join(own)} only.")
            return cls(
                path, own, (path / vocabulary_file(own[0]), path / vocabulary_file(own[1])), assets
            )
        if not 1 <= len(tokenizers) <= 2:
            raise RtvError(
                f"{path} has no {MANIFEST}, so it is not from `rtv prepare`. For a stock "
                "Transformer, give its --sentencepiece-model."
            )
        source, target = languages if all(languages) else infer_language_pair(str(path))
        if not (source and target):
            raise RtvError(f"{path} does not show its languages. Give -s and -t.")
        return cls(path, (source, target), (Path(tokenizers[0]), Path(tokenizers[-1])), None)

    def vocabulary(self, side: int) -> Vocabulary:
        if self.assets:
            return self.assets.target if side else self.assets.source
        if not self.tokenizers[side].is_file():
            raise RtvError(f"There is no SentencePiece model {self.tokenizers[side]}.")
        with reading(self.tokenizers[side]) as path:
            return Vocabulary(path.read_bytes())
