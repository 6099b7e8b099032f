"""Reading XML and zip files from other people."""

import io
import sys
import zipfile

from lxml import etree

from rtv_fairseq.errors import RtvError
from rtv_fairseq.limits import MAX_UNPACKED_BYTES
from rtv_fairseq.text.files import STDIN, PathLike, read_bytes

Element = etree._Element
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
NOT_XML = dict.fromkeys(set(range(32)) - {9, 10, 13} | {0xFFFE, 0xFFFF})  # for `str.translate`


def _check_size(size: int, path: PathLike) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise RtvError(f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB.")


def read_limited(path: PathLike | None) -> bytes:
    """With no path, standard input."""
    most = MAX_UNPACKED_BYTES + 1
    data = read_bytes(path, most) if path else sys.stdin.buffer.read(most)
    _check_size(len(data), path or STDIN)
    return data


def read_xml(path: PathLike) -> Element:
    return parse_xml(read_limited(path), path)


def parse_xml(data: bytes, path: PathLike) -> Element:
    """The root. No DTD is fetched and no entity is expanded; a file that needs one is refused."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        root = etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise RtvError(f"{path}, line {error.lineno}: this is not XML ({error.msg}).") from None
    for entity in root.iter(etree.Entity):
        line = entity.getparent().sourceline  # type: ignore[union-attr]
        raise RtvError(f"{path}, line {line}: entities such as {entity.text} are not read.")
    return root


def checked_zip(content: bytes, path: PathLike) -> io.BytesIO:
    """The file, once it is known to be small unpacked. `zipfile` enforces the stated sizes."""
    data = io.BytesIO(content)
    with zipfile.ZipFile(data) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()), path)
    return data


def local_name(element: Element) -> str:
    """The tag without its namespace; empty for a comment."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
