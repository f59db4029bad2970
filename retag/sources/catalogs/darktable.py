"""darktable's `library.db`, and the `data.db` beside it that names the tags."""

import sqlite3
from pathlib import Path

from retag.errors import RetagError
from retag.keywords import levels
from retag.photos.metadata.facts import parse_time
from retag.sources.catalogs.contents import Comparison, Contents, Image, Program
from retag.sources.catalogs.database import rows_if_there, snapshot

_DATA = "data.db"
_MARKED_FOR_DELETION = 256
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


def read(database: sqlite3.Connection, path: Path) -> Contents:
    contents = _images(database)
    if not path.with_name(_DATA).is_file():
        raise RetagError(f"darktable keeps the tags' names in {_DATA}; put it beside {path}")
    with snapshot(path.with_name(_DATA)) as data:
        paths = {
            tag: levels(name or "", "|") for tag, name in data.execute("SELECT id, name FROM tags")
        }
        # darktable's notes to itself, such as darktable|format|jpg, are in no sidecar either.
        paths = {tag: parts for tag, parts in paths.items() if parts[:1] != ("darktable",)}
        _add_tags(contents, data, paths)
        listed = rows_if_there(data, "SELECT id, synonyms FROM tags WHERE synonyms != ''")
        contents.add_synonyms((tag, name) for tag, names in listed for name in names.split(","))
    contents.add_uses(database.execute("SELECT imgid, tagid FROM tagged_images"))
    contents.add_positions(rows_if_there(database, "SELECT id, latitude, longitude FROM images"))
    for query in (_GEAR, _GEAR_IN_OWN_TABLES):
        contents.add_gear(rows_if_there(database, query))
    for name, query in _PROPERTIES.items():
        contents.add_property(name, rows_if_there(database, query))
    return contents


def _add_tags(
    contents: Contents, data: sqlite3.Connection, paths: dict[int, tuple[str, ...]]
) -> None:
    """Categories, private tags and all tags under a private one are not to be exported."""
    flags = dict(rows_if_there(data, "SELECT id, flags FROM tags WHERE flags"))
    private = {path for tag, path in paths.items() if flags.get(tag, 0) & _PRIVATE}
    unexported = (
        tag
        for tag, path in paths.items()
        if flags.get(tag, 0) & _CATEGORY or any(path[: n + 1] in private for n in range(len(path)))
    )
    contents.add_tags(paths, private=unexported)
    contents.private_branches = private


def would_lose(photo: Comparison, removes: bool) -> bool:
    """Return whether darktable would lose something by reading the photo's files.

    darktable takes a sidecar for the whole truth, so it must be its own, and up to date.
    """
    is_stale = photo.is_incomplete() or photo.is_moved()
    return photo.has_sidecar and ("xmp_version" not in photo.in_files or is_stale)


def _images(database: sqlite3.Connection) -> Contents:
    """Return the library's images.

    Of a file's duplicates, the one with the lowest version stands for it.
    """
    times = dict(rows_if_there(database, "SELECT id, datetime_taken FROM images"))
    marked = f"SELECT id FROM images WHERE flags & {_MARKED_FOR_DELETION}"
    trashed = {image for (image,) in rows_if_there(database, marked)}
    contents = Contents({})
    masters: dict[str, int] = {}
    for image, folder, name, version in database.execute(_IMAGES):
        path = f"{folder}/{name}".replace("\\", "/")
        if image in trashed:
            continue
        if masters.setdefault(path, image) == image:
            contents.images[image] = Image(path, _time(times.get(image)))
        if version:
            contents.duplicates[masters[path]][image] = f"_{version:02}"
    return contents


def _time(stored: object) -> float | None:
    """Return a capture time, which is stored as microseconds since the year 1, or in older
    libraries as text.
    """
    if isinstance(stored, int):
        return stored // 10**6 - _SECONDS_BEFORE_1970 if stored > 0 else None
    return parse_time(stored)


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
