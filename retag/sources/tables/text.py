"""From a user's file to its text, with a message in place of each failure."""

import logging
from pathlib import Path
from typing import NamedTuple

from retag.errors import RetagError

SAVE_AGAIN = "save it as UTF-8 (in Excel, 'CSV UTF-8')"
WINDOWS = "windows-1252"

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of each empty file


class Decoded(NamedTuple):
    text: str
    encoding: str
    byte_order_mark: bytes

    def encode(self, text: str) -> bytes:
        """Return other text, encoded as this was.

        What Windows-1252 cannot hold is saved as UTF-8.
        """
        try:
            return self.byte_order_mark + text.encode(self.encoding)
        except UnicodeEncodeError:
            return text.encode("utf-8-sig")

    @property
    def line_end(self) -> str:
        return next((end for end in ("\r\n", "\n", "\r") if end in self.text), "\n")


def read_bytes(path: Path, size: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise RetagError(f"cannot read {path}: {error.strerror}") from None


def decode(data: bytes, path: Path) -> Decoded:
    """Return the text of a file in UTF-8, UTF-16 with a byte order mark, or Windows-1252."""
    from bs4 import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=["utf-8", WINDOWS])
    text, encoding = found.unicode_markup or "", found.original_encoding or "utf-8"
    if text and (
        found.contains_replacement_characters or not encoding.startswith(("utf", WINDOWS))
    ):
        raise RetagError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text: {SAVE_AGAIN}")
    if "\0" in text:
        raise RetagError(f"{path} holds a NUL byte, so it is not plain text: {SAVE_AGAIN}")
    return Decoded(text, encoding, data[: len(data) - len(found.markup)])


def read_decoded(path: Path) -> Decoded:
    return decode(read_bytes(path), path)
