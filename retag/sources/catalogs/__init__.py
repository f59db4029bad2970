"""Keywords from a photo program's database. A new program is one module, and a line in PROGRAMS."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from retag.errors import RetagError
from retag.sources.catalogs import darktable, digikam, lightroom
from retag.sources.catalogs.contents import Contents, Program
from retag.sources.catalogs.database import snapshot, with_journals
from retag.sources.catalogs.matching import match_paths
from retag.sources.folder import names_a_photo
from retag.sources.source import Catalog, Tagging, TagSource

log = logging.getLogger(__name__)

PROGRAMS = (digikam.PROGRAM, darktable.PROGRAM, lightroom.PROGRAM)
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table'"


class CatalogSource(TagSource):
    def files(self) -> list[Path]:
        beside = (self.path.with_name(name) for program in PROGRAMS for name in program.beside)
        return [file for path in (self.path, *beside) for file in with_journals(path)]

    def read(self) -> Tagging:
        program, contents = read_catalog(self.path)
        paths = {image: path for image, path in contents.paths.items() if names_a_photo(path)}
        found = match_paths(paths, self.photos, self.root)
        if not paths:
            raise RetagError(f"{self.path} lists no photos")
        if not found:
            raise RetagError(
                f"none of the {len(paths):,} photos in {self.path} can be found in {self.root}; "
                f"they have paths such as {min(paths.values())}"
            )
        log.info("%s's catalogue holds %s of the photos.", program.name, f"{len(found):,}")
        if others := len(self.photos) - len(found):
            log.info("The other %s have the keywords in their own files.", f"{others:,}")
        self.warn_of_strays([path for image, path in paths.items() if image not in found], shown=3)
        keywords = {name: contents.keywords(image) for image, name in found.items()}
        facts = {name: contents.facts(image) for image, name in found.items()}
        return Tagging(keywords, Catalog(program.name, facts, contents.synonyms()))


def read_catalog(path: Path) -> tuple[Program, Contents]:
    """Return the program that made a catalogue, as its tables tell, and all that it holds."""
    try:
        with snapshot(path) as database:
            tables = {name for (name,) in database.execute(_TABLES)}
            for program in PROGRAMS:
                if program.tables <= tables:
                    return program, program.read(database, path)
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            raise RetagError(f"{path} is damaged, or is no catalogue ({error})") from None
        raise RetagError(f"{path} has a schema that retag does not know ({error})") from None
    known = ", ".join(f"{program.name}'s {program.file}" for program in PROGRAMS)
    raise RetagError(f"{path} has a schema that retag does not know; it reads {known}")


def catalogs_near(root: Path) -> Iterator[tuple[str, Path]]:
    """Yield each program's name and file: among the photos, beside them, or in its home."""
    root = root.resolve()
    near = [root, root.parent, *root.glob("*/")]
    for program in PROGRAMS:
        homes = [root.parent / name for name in (program.name, program.name.lower())]
        with suppress(RuntimeError):  # a user may have no home
            homes += (Path.home() / usual for usual in program.homes)
        for folder in dict.fromkeys(near + homes):
            with suppress(OSError):
                yield from ((program.name, path) for path in sorted(folder.glob(program.file)))
