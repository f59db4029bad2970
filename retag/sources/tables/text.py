"""From a user's file to its text, with a message in place of each failure."""

import codecs
from pathlib import Path
from typing import NamedTuple

from retag.errors import RetagError

_SAVE_AGAIN = "save it as UTF-8 (in Excel, 'CSV UTF-8')"
_MARKS = {
    codecs.BOM_UTF8: "UTF-8",
    codecs.BOM_UTF16_LE: "UTF-16-LE",
    codecs.BOM_UTF16_BE: "UTF-16-BE",
}


class Decoded(NamedTuple):
    text: str
    encoding: str
    byte_order_mark: bytes

    def encode(self, text: str) -> bytes:
        """Return other text, encoded as this was. Only XML has encodings that lack some letters."""
        return self.byte_order_mark + text.encode(self.encoding, "xmlcharrefreplace")

    @property
    def line_end(self) -> str:
        return next((end for end in ("\r\n", "\n", "\r") if end in self.text), "\n")


def read_bytes(path: Path, size: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise RetagError(f"cannot read {path}: {error.strerror}") from None


def read_decoded(path: Path, encoding: str = "UTF-8") -> Decoded:
    """Return the text of a file in this encoding, or in the one that its byte order mark names."""
    data = read_bytes(path)
    mark = next(filter(data.startswith, _MARKS), b"")
    encoding = _MARKS.get(mark, encoding)
    try:
        text = data[len(mark) :].decode(encoding)
    except (UnicodeError, LookupError) as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise RetagError(
            f"{path}, line {line}: the encoding is not {encoding}; {_SAVE_AGAIN}"
        ) from None
    if "\0" in text:
        raise RetagError(f"{path} holds a NUL byte, so it is not plain text: {_SAVE_AGAIN}")
    return Decoded(text, encoding, mark)
