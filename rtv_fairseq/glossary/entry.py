"""One row of a glossary."""

from typing import NamedTuple

from rtv_fairseq.limits import clean_term


class Entry(NamedTuple):
    source: str
    target: str

    @classmethod
    def of(cls, source: str, target: str, where: str) -> "Entry":
        """A cell's line breaks and tabs become spaces. The target may come out empty."""
        if isinstance(target, str) and not target.isprintable():
            target = " ".join(filter(None, map(str.strip, target.replace("\t", "\n").splitlines())))
        return cls(source, clean_term(target, where))
