"""One row of a glossary."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rtv_fairseq.glossary.status import ADMITTED, PREFERRED
from rtv_fairseq.limits import MAX_TERM_CHARACTERS, clean_term


class Entry(NamedTuple):
    source: str
    target: str
    status: str = ADMITTED

    @classmethod
    def of(cls, source: str, target: str, where: str, status: str = ADMITTED) -> "Entry":
        """A cell's line breaks and tabs become spaces. The target may come out empty."""
        if isinstance(target, str) and not target.isprintable():
            target = " ".join(filter(None, map(str.strip, target.replace("\t", "\n").splitlines())))
        return cls(source, clean_term(target, where), status)


def is_clean(target: str) -> bool:
    """Whether a stripped cell needs nothing of `Entry.of`."""
    return len(target) <= MAX_TERM_CHARACTERS and target.isprintable()


def of_concept(sources: Sequence[str], targets: Sequence[tuple[str, str, str]]) -> Iterator[Entry]:
    """Each target is its text, its place and its status. A preferred one rules out the admitted."""
    has_preferred = any(status == PREFERRED for _, _, status in targets)
    for text, where, status in targets:
        if status != ADMITTED or not has_preferred:
            own = ADMITTED if status == PREFERRED else status  # another concept may have the source
            yield from (Entry.of(source, text, where, own) for source in sources)
