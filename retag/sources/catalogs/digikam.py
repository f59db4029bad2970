"""digiKam's `digikam4.db`."""

import sqlite3
from pathlib import Path
from urllib.parse import unquote

from retag.keywords.facts import parse_time
from retag.sources.catalogs.contents import Contents, Image, Program, tree_paths
from retag.sources.catalogs.database import rows_if_there

_INTERNAL = "_Digikam_Internal_Tags_"
# A status of 3 is in the trash, and 4 is gone from the disk.
_IMAGES = """
    SELECT Images.id, albumRoot, relativePath, name FROM Images
    JOIN Albums ON Albums.id = album WHERE status < 3"""
# Faces that are unknown, ignored or not yet confirmed go under tags that name no one.
_NO_KEYWORDS = """
    SELECT tagid FROM TagProperties
    WHERE property IN ('internalTag', 'unknownPerson', 'unconfirmedPerson', 'ignoredPerson')"""
_PEOPLE = "SELECT tagid FROM TagProperties WHERE property = 'person'"
_PLACES = """
    SELECT imageid, value FROM ImageProperties
    WHERE property IN ('location', 'city', 'provinceState', 'country')"""


def read(database: sqlite3.Connection, _: Path) -> Contents:
    roots = _roots(database)
    times = dict(rows_if_there(database, "SELECT imageid, creationDate FROM ImageInformation"))
    contents = Contents(
        {
            image: Image(f"{roots[root]}{album.rstrip('/')}/{name}", parse_time(times.get(image)))
            for image, root, album, name in database.execute(_IMAGES)
            if root in roots
        }
    )
    unwanted = {tag for (tag,) in rows_if_there(database, _NO_KEYWORDS)}
    paths = tree_paths(database.execute("SELECT id, pid, name FROM Tags WHERE id > 0"))
    contents.add_tags(
        {tag: path for tag, path in paths.items() if tag not in unwanted and _INTERNAL not in path},
        (tag for (tag,) in rows_if_there(database, _PEOPLE)),
    )
    contents.add_uses(database.execute("SELECT imageid, tagid FROM ImageTags"))
    contents.add_positions(
        rows_if_there(
            database, "SELECT imageid, latitudeNumber, longitudeNumber FROM ImagePositions"
        )
    )
    contents.add_gear(
        rows_if_there(database, "SELECT imageid, make, model, lens FROM ImageMetadata")
    )
    contents.add_places(rows_if_there(database, _PLACES))
    return contents


def _roots(database: sqlite3.Connection) -> dict[int, str]:
    """Each collection's folder. A volume is known by its path, or only by its UUID or label."""
    roots: dict[int, str] = {}
    for root, volume, path in database.execute(
        "SELECT id, identifier, specificPath FROM AlbumRoots"
    ):
        fields = (field.partition("=") for field in (volume or "").partition("?")[2].split("&"))
        mount = next((unquote(value) for name, _, value in fields if name.endswith("path")), "")
        folder = f"{mount.rstrip('/')}{path or ''}".rstrip("/")
        roots[root] = f"/volume {root}{folder}" if folder in roots.values() else folder
    return roots


PROGRAM = Program(
    "digiKam",
    "digikam4.db",
    frozenset({"AlbumRoots", "Albums", "Images", "ImageTags", "Tags"}),
    read,
    homes=("Pictures",),
)
