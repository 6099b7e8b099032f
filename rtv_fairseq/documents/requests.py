"""Checking what the Python interfaces are given."""

from collections.abc import Iterable
from typing import Any

from rtv_fairseq.engines.request import Request
from rtv_fairseq.errors import RtvError, counted


def checked_requests(
    sources: Iterable[str],
    terms: Iterable[Any] | None,
    references: Iterable[str] | None = None,
) -> list[Request]:
    if isinstance(sources, str):
        raise RtvError("The sources must be a list of strings. Put a single one in a list.")
    sources = list(sources)
    terms = [()] * len(sources) if terms is None else list(terms)
    references = [""] * len(sources) if references is None else list(references)
    for name, given in (("term list", terms), ("reference", references)):
        if len(given) != len(sources):
            raise RtvError(
                f"Got {counted(len(given), name)} for {counted(len(sources), 'source')}. "
                "Give one for each."
            )
    return [
        Request.of(source, listed, f"source {number}", reference)
        for number, (source, listed, reference) in enumerate(
            zip(sources, terms, references, strict=True), 1
        )
    ]
