"""The jobs behind `retag export`, and the options that they share."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from retag.types import Lost, Naming, StrPath

Folders = StrPath | Sequence[StrPath]


class Options(NamedTuple):
    """The arguments of the functions that change files, as `retag.api.exporting` explains them."""

    dry_run: bool = False
    token: str | None = None
    only: Folders = ()
    ignore: Sequence[str] = ()
    lost: Lost | None = None
    branch: str | None = None
    naming: Naming = "full"
    to: StrPath | None = None
    embed: bool = False
    exiftool: Path | None = None
    """The file that gets the arguments for ExifTool. Then no other is written."""
