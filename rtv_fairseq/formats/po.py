"""gettext's PO and POT. Empty entries are filled, and marked fuzzy."""

import re
from typing import Any

from babel.core import UnknownLocaleError
from babel.messages.plurals import get_plural

from rtv_fairseq.documents.bilingual import parse_catalog
from rtv_fairseq.documents.segment import Segment, text_of
from rtv_fairseq.errors import RtvError
from rtv_fairseq.formats.document import TRANSLATED_ALREADY, Document
from rtv_fairseq.text.files import decode
from rtv_fairseq.text.words import base_language


class Po(Document):
    def _read(self, data: bytes) -> None:
        self._data = data
        text = decode(data, self.name, [self.source_lang, self.target_lang])
        self._catalog = parse_catalog(text, self.name)
        stated = self._catalog.metadata.get("Language", "").partition("@")[0]
        if stated and base_language(stated) != base_language(self.target_lang):
            raise RtvError(
                f"{self.name}: its Language is {stated}, but the model translates "
                f"{self.source_lang} to {self.target_lang}."
            )
        self._open: list[tuple[Any, list[Segment]]] = []
        for entry in self._catalog:
            if entry.obsolete or not entry.msgid:
                continue
            forms = list(entry.msgstr_plural.values()) or [entry.msgstr]
            if all(forms):
                self.left[TRANSLATED_ALREADY] += 1
                continue
            sources = dict.fromkeys(filter(None, [entry.msgid, entry.msgid_plural]))
            self._open.append((entry, [self._segment(source, entry) for source in sources]))

    def _segment(self, source: str, entry: Any) -> Segment:
        (segment := self.new_segment(entry.linenum, keeps_line_breaks=True)).text(source)
        return segment

    def _plural_forms(self) -> int:
        """A header that lacks them gains the target language's."""
        header = self._catalog.metadata
        if not (found := re.search(r"nplurals\s*=\s*(\d\d?)\b", header.get("Plural-Forms", ""))):
            try:
                plural = get_plural(base_language(self.target_lang))
            except (UnknownLocaleError, ValueError):
                raise RtvError(f"{self.name}: its header needs Plural-Forms.") from None
            header["Plural-Forms"] = plural.plural_forms
            return plural.num_plurals
        return int(found[1])

    def serialized(self) -> bytes:
        if not self._open:
            return self._data
        for entry, segments in self._open:
            texts = [text_of(segment.result()) for segment in segments]
            if entry.msgid_plural:
                count, known = self._plural_forms(), entry.msgstr_plural
                forms = [texts[0 if count > 1 else -1], *texts[-1:] * (count - 1)]
                entry.msgstr_plural = {i: known.get(i) or form for i, form in enumerate(forms)}
            else:
                entry.msgstr = texts[0]
            entry.fuzzy = True
        header = self._catalog.metadata
        header["Content-Type"] = "text/plain; charset=UTF-8"
        header["Language"] = header.get("Language") or self.target_lang.replace("-", "_")
        return str(self._catalog).encode()
