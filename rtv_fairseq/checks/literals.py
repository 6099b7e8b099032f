"""Tags, placeholders and addresses that are lost, changed or added."""

import re
from collections import Counter
from collections.abc import Iterator

from rtv_fairseq.checks.finding import Finding
from rtv_fairseq.protected import literals

_NAME = r"[-A-Za-z0-9_]+"
_ADDRESS = (
    rf"{literals.URL}|(?<![-+.\w]{{1}}(?<=[!-~]))[-+.A-Za-z0-9_]+@{_NAME}(?:\.{_NAME})+"
    rf"|(?:(?<![!-~])[~.]?|[A-Z]:)(?:[/\\]{_NAME}(?:\.{_NAME})*){{2,}}"
    rf"|(?<![-A-Za-z0-9_]){_NAME}{literals.EXTENSION}(?![A-Za-z0-9])"
)
_LITERAL = re.compile(
    rf"(?P<tag>{literals.TAG})|(?P<address>{_ADDRESS})"
    rf"|(?P<placeholder>(?!&|%%|\{{[^}}]* ){literals.PLACEHOLDER})"
)
_MAY_HAVE_ONE = re.compile(r"[<%{$@/\\]|\.[a-z]")
# The values of other attributes are text, which is translated.
_TRANSLATED_ATTRIBUTE = re.compile(
    r"""\s+(?:alt|title|placeholder|aria-label)=(?:"[^"]*"|'[^']*')"""
)


def find_literals(text: str) -> tuple[list[tuple[str, str]], str]:
    """Each with its kind, and the text with them masked."""
    text = literals.narrowed(text)
    found = list(_LITERAL.finditer(text)) if _MAY_HAVE_ONE.search(text) else []
    listed = [(match.lastgroup or "", _TRANSLATED_ATTRIBUTE.sub("", match[0])) for match in found]
    return listed, literals.masked(text, [match.span() for match in found])


def difference(kind: str, lost: list[str], added: list[str]) -> Iterator[Finding]:
    if lost or added:
        gone, new = (", ".join(texts) for texts in (lost, added))
        message = (
            f"{gone} became {new}."
            if lost and added
            else f"{gone or new} is {'lost' if lost else 'added'}."
        )
        yield Finding(kind, message, tuple(lost), tuple(added))


def literal_findings(
    source: list[tuple[str, str]], target: list[tuple[str, str]]
) -> Iterator[Finding]:
    for kind in ("tag", "placeholder", "address") if source != target else ():
        own, other = ([text for k, text in side if k == kind] for side in (source, target))
        if Counter(own) != Counter(other):
            lost, added = Counter(own) - Counter(other), Counter(other) - Counter(own)
            yield from difference(kind, list(lost.elements()), list(added.elements()))
        elif kind == "placeholder":
            own, other = (list(filter(literals.keeps_its_turn, side)) for side in (own, other))
            if own != other:
                yield Finding(kind, f"{', '.join(own)} have to keep their order.", (*own,), (*own,))
        elif kind == "tag" and _nests(own) and not _nests(other):
            yield Finding(kind, "The tags no longer open and close in order.", (), (*other,))


def _nests(tags: list[str]) -> bool:
    names = [(tag[1] == "/", re.split(r"[\s/>]", tag.lstrip("</"))[0]) for tag in tags]
    paired, opened = {name for closes, name in names if closes}, []
    for closes, name in names:
        if name in paired and not closes:
            opened.append(name)
        elif closes and (not opened or opened.pop() != name):
            return False
    return True
