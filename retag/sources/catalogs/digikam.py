"""digiKam's `digikam4.db`."""

import json
import sqlite3
from pathlib import Path
from urllib.parse import unquote

from retag.sources.catalogs.contents import Comparison, Contents, Program, Queries, Tags, tree_paths
from retag.sources.catalogs.database import ids_if_there

_INTERNAL = "_Digikam_Internal_Tags_"
_ROOTS = "SELECT id, identifier, specificPath FROM AlbumRoots"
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
_COMMENTS = "SELECT imageid, comment FROM ImageComments WHERE language = 'x-default'"
# A label is an internal tag, such as "Pick Label Rejected". In XMP it is its number in a list.
_LABELS = """
    SELECT imageid, key FROM json_each('{names}')
    CROSS JOIN Tags ON name = '{kind} Label ' || value JOIN ImageTags ON tagid = Tags.id"""
_PICKS = ["None", "Rejected", "Pending", "Accepted"]
_COLORS = ["None", "Red", "Orange", "Yellow", "Green", "Blue", "Magenta", "Gray", "Black", "White"]
_QUERIES = Queries(
    tags="SELECT imageid, tagid FROM ImageTags",
    time="SELECT imageid, creationDate FROM ImageInformation",
    position="SELECT imageid, latitudeNumber, longitudeNumber FROM ImagePositions",
    gear=["SELECT imageid, make, model, lens FROM ImageMetadata"],
    places=[_PLACES],
    properties={
        "Rating": "SELECT imageid, rating FROM ImageInformation WHERE rating >= 0",
        "description": f"{_COMMENTS} AND type = 1",
        "title": f"{_COMMENTS} AND type = 3",
        "Regions": "SELECT imageid, 'yes' FROM ImageTagProperties WHERE property = 'tagRegion'",
        "PickLabel": _LABELS.format(kind="Pick", names=json.dumps(_PICKS)),
        "ColorLabel": _LABELS.format(kind="Color", names=json.dumps(_COLORS)),
    },
)
_SETTINGS = "In digiKam's Settings > Configure digiKam > Metadata,"
_SIDECARS = "under Sidecars turn on reading them, and writing to sidecars only"
_CLEAN_UP = '"Clean up the metadata from the database when rescan files"'
_REREAD = "before you change their photos, choose Album > Reread Metadata From Files for {folders}"


def read(database: sqlite3.Connection, _: Path) -> Contents:
    roots = _roots(database)
    paths = {
        image: f"{roots[root]}{album.rstrip('/')}/{name}"
        for image, root, album, name in database.execute(_IMAGES)
        if root in roots
    }
    tree = tree_paths(database.execute("SELECT id, pid, name FROM Tags WHERE id > 0"))
    hidden = ids_if_there(database, _NO_KEYWORDS)
    kept = {tag: path for tag, path in tree.items() if tag not in hidden and _INTERNAL not in path}
    return Contents(database, _QUERIES, paths, Tags(kept, ids_if_there(database, _PEOPLE)))


def would_lose(photo: Comparison, removes: bool) -> bool:
    """Rereading replaces what the files contradict. Cleaning up also clears what they lack."""
    ours, theirs = photo.catalogued_facts, photo.facts_in_files
    is_redated = bool(ours.time and theirs.time and ours.time != theirs.time)
    is_cleared = photo.is_incomplete() or bool(ours.position and not theirs.position)
    return photo.contradicts() or is_redated or photo.is_moved() or (removes and is_cleared)


def _roots(database: sqlite3.Connection) -> dict[int, str]:
    """Return each collection's folder. A volume is known by its path, or only by an id or label."""
    roots: dict[int, str] = {}
    for root, volume, path in database.execute(_ROOTS):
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
    would_lose=would_lose,
    save_step=f"{_SETTINGS} tick all that is listed under Behavior as written to the metadata, and "
    f"{_SIDECARS}. Then choose Album > Write Metadata to Files for those albums.",
    read_step=f"{_SETTINGS} see that {_CLEAN_UP} is off, and {_SIDECARS}. Then, {_REREAD}.",
    removal_step=f"{_SETTINGS} tick Image tags and {_CLEAN_UP}, and {_SIDECARS}. Then, {_REREAD}, "
    "and for no other album. Then turn the cleaning up off again.",
    reads_folders=True,
)
