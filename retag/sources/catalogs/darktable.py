"""darktable's `library.db`, and the `data.db` beside it that names the tags."""

import sqlite3
from pathlib import Path

from retag.errors import RetagError
from retag.keywords import levels
from retag.photos.metadata.facts import parse_time
from retag.sources.catalogs.contents import Comparison, Contents, Program, Queries, Tags
from retag.sources.catalogs.database import ids_if_there, rows_if_there, snapshot

_DATA = "data.db"
_MARKED_FOR_DELETION = "SELECT id FROM images WHERE flags & 256"
_CATEGORY, _PRIVATE = 1, 2
_TEXTS = ("creator", "publisher", "title", "description", "rights", "notes", "version_name")
"""In the order of their keys in `meta_data`."""
_PROPERTIES = {
    "Rating": "SELECT id, iif(flags & 8 OR flags & 7 = 6, -1, flags & 7) FROM images",
    "history_end": "SELECT id, history_end FROM images",
    "colorlabels": """SELECT imgid, group_concat(color, char(10))
        FROM (SELECT * FROM color_labels ORDER BY color) GROUP BY imgid""",
    # A module that is adjusted again leaves the history as long as it was, but changes its hash.
    "history_current_hash": """SELECT imgid, lower(hex(current_hash))
        FROM history_hash JOIN images ON images.id = imgid WHERE history_end > 0""",
    **{
        name: f"SELECT id, value FROM meta_data WHERE key = {key}"
        for key, name in enumerate(_TEXTS)
    },
}
_SECONDS_BEFORE_1970 = 62_135_596_800
_IMAGES = """
    SELECT images.id, folder, filename, version FROM images
    JOIN film_rolls ON film_rolls.id = film_id ORDER BY version"""
_GEAR = "SELECT id, maker, model, nullif(lens, '----') FROM images"
_GEAR_IN_OWN_TABLES = """
    SELECT images.id, makers.name, models.name, nullif(lens.name, '----') FROM images
    LEFT JOIN makers ON makers.id = maker_id LEFT JOIN models ON models.id = model_id
    LEFT JOIN lens ON lens.id = lens_id"""


def _time(stored: object) -> float | None:
    """A capture time is stored as microseconds since the year 1, or in older libraries as text."""
    if isinstance(stored, int):
        return stored // 10**6 - _SECONDS_BEFORE_1970 if stored > 0 else None
    return parse_time(stored)


_QUERIES = Queries(
    tags="SELECT imgid, tagid FROM tagged_images",
    time="SELECT id, datetime_taken FROM images",
    position="SELECT id, latitude, longitude FROM images",
    gear=[_GEAR, _GEAR_IN_OWN_TABLES],
    places=[],
    properties=_PROPERTIES,
    parse_time=_time,
)


def read(database: sqlite3.Connection, path: Path) -> Contents:
    """Of a file's duplicates, the one with the lowest version stands for it."""
    trashed = ids_if_there(database, _MARKED_FOR_DELETION)
    images = [row for row in database.execute(_IMAGES) if row[0] not in trashed]
    contents = Contents(database, _QUERIES, {}, _tags(path))
    masters: dict[str, int] = {}
    for image, folder, name, version in images:
        file = f"{folder}/{name}".replace("\\", "/")
        master = masters.setdefault(file, image)
        contents.paths[master] = file
        if version:
            contents.duplicates[master][image] = f"_{version:02}"
    return contents


def _tags(library: Path) -> Tags:
    """Categories, private tags and all tags under a private one are not to be exported."""
    if not library.with_name(_DATA).is_file():
        raise RetagError(f"darktable keeps the tags' names in {_DATA}; put it beside {library}")
    with snapshot(library.with_name(_DATA)) as data:
        names = dict(data.execute("SELECT id, name FROM tags"))
        flags = dict(rows_if_there(data, "SELECT id, flags FROM tags WHERE flags"))
        listed = dict(rows_if_there(data, "SELECT id, synonyms FROM tags WHERE synonyms != ''"))
    paths = {tag: levels(name or "", "|") for tag, name in names.items()}
    # darktable's notes to itself, such as darktable|format|jpg, are in no sidecar either.
    paths = {tag: path for tag, path in paths.items() if path[:1] != ("darktable",)}
    private = {path for tag, path in paths.items() if flags.get(tag, 0) & _PRIVATE}
    unexported = {
        tag
        for tag, path in paths.items()
        if flags.get(tag, 0) & _CATEGORY or any(path[: n + 1] in private for n in range(len(path)))
    }
    synonyms = ((tag, name) for tag in listed for name in listed[tag].split(","))
    return Tags(paths, private=unexported, private_branches=private, synonyms=synonyms)


def would_lose(photo: Comparison, removes: bool) -> bool:
    """darktable takes a sidecar for the whole truth, so it must be its own, and up to date."""
    is_stale = photo.is_incomplete() or photo.is_moved()
    return photo.has_sidecar and ("xmp_version" not in photo.in_files or is_stale)


PROGRAM = Program(
    "darktable",
    "library.db",
    frozenset({"film_rolls", "images", "tagged_images"}),
    read,
    homes=(
        ".config/darktable",
        ".var/app/org.darktable.Darktable/config/darktable",
        "AppData/Local/darktable",
    ),
    would_lose=would_lose,
    save_step="In darktable's lighttable, select those folders' photos and choose history stack > "
    "write sidecar files.",
    read_step="darktable does not reread sidecars, and overwrites them. Before you edit these "
    "photos, add {folders} to it again (import > add to library).",
    namespace="darktable.sf.net",
    reads_folders=True,
    beside=(_DATA,),
)
