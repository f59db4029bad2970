"""Catalogues with the tables and columns that each program has for photos and keywords.

`tests/programs` checks the first two against the real ones.
"""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta


@dataclass
class Item:
    path: str
    """From the top folder."""
    keywords: tuple[str, ...] = ()
    """With `|` between levels."""
    time: datetime | None = None
    position: tuple[float, float] | None = None
    camera: str | None = None
    city: str | None = None
    is_copy: bool = False
    """A virtual copy of the item before it."""
    is_trashed: bool = False


def write_digikam(folder, items, top, people=(), synonyms=None):
    tags, albums = _tree(items), _numbered(_folder(item) for item in items)
    images = [(n, item) for n, item in enumerate(items, 1) if not item.is_copy]
    return _write(
        folder / "digikam4.db",
        {
            "AlbumRoots(id, identifier, specificPath)": [(1, "volumeid:?uuid=0a1b", top)],
            "Albums(id INTEGER PRIMARY KEY, albumRoot, relativePath)": [
                (n, 1, f"/{name}") for name, n in albums.items()
            ],
            "Images(id INTEGER PRIMARY KEY, album, name, status)": [
                (n, None, _file(i), 3) if i.is_trashed else (n, albums[_folder(i)], _file(i), 1)
                for n, i in images
            ],
            "Tags(id, pid, name)": [(n, tags.get(p[:-1], 0), p[-1]) for p, n in tags.items()],
            "TagProperties(tagid, property, value)": [
                (n, "person", p[-1]) for p, n in tags.items() if p[-1] in people
            ],
            "ImageTags(imageid, tagid)": _uses(images, tags),
            "ImageInformation(imageid, creationDate)": [(n, _iso(i)) for n, i in images],
            "ImageMetadata(imageid, make, model, lens)": [
                (n, None, i.camera, None) for n, i in images if i.camera
            ],
            "ImagePositions(imageid, latitudeNumber, longitudeNumber)": _positions(images),
            "ImageProperties(imageid, property, value)": [
                (n, "city", i.city) for n, i in images if i.city
            ],
        },
    )


def write_darktable(folder, items, top, people=(), synonyms=None):
    tags, rolls = _tree(items), _numbered(_folder(item) for item in items)
    named = [(n, "|".join(p), ", ".join((synonyms or {}).get(p[-1], []))) for p, n in tags.items()]
    _write(folder / "data.db", {"tags(id, name, synonyms)": named})
    images = list(enumerate(items, 1))
    columns = "version, flags, datetime_taken, latitude, longitude, maker, model, lens"
    return _write(
        folder / "library.db",
        {
            "film_rolls(id INTEGER PRIMARY KEY, folder)": [
                (n, f"{top}/{name}".rstrip("/")) for name, n in rolls.items()
            ],
            f"images(id INTEGER PRIMARY KEY, film_id, filename, {columns})": [
                (
                    *(n, rolls[_folder(i)], _file(i), int(i.is_copy), 1057 + 256 * i.is_trashed),
                    (i.time - datetime.min) // timedelta(microseconds=1) if i.time else 0,
                    *(*(i.position or (None, None)), "", i.camera or "", "----"),
                )
                for n, i in images
            ],
            "tagged_images(imgid, tagid)": _uses(images, tags),
        },
    )


def write_lightroom(folder, items, top, people=(), synonyms=None):
    """Lightroom has no trash: a photo that is removed leaves the catalogue."""
    tags, folders = {(): 0} | _tree(items), _numbered(_folder(item) for item in items)
    images = [(n, item) for n, item in enumerate(items, 1) if not item.is_trashed]
    cameras = _numbered(item.camera for item in items if item.camera)
    cities = _numbered(item.city for item in items if item.city)
    key = "id_local INTEGER PRIMARY KEY"
    return _write(
        folder / "My Photos.lrcat",
        {
            f"AgLibraryRootFolder({key}, absolutePath)": [(1, f"{top}/")],
            f"AgLibraryFolder({key}, rootFolder, pathFromRoot)": [
                (n, 1, f"{name}/".lstrip("/")) for name, n in folders.items()
            ],
            f"AgLibraryFile({key}, folder, idx_filename)": [
                (n, folders[_folder(i)], _file(i)) for n, i in images if not i.is_copy
            ],
            f"Adobe_images({key}, rootFile, masterImage, captureTime)": [
                (n, n - i.is_copy, n - 1 if i.is_copy else None, _iso(i)) for n, i in images
            ],
            f"AgLibraryKeyword({key}, parent, name, keywordType)": [(0, None, None, None)]
            + [
                (n, tags[p[:-1]], p[-1], "person" if p[-1] in people else None)
                for p, n in tags.items()
                if p
            ],
            "AgLibraryKeywordImage(image, tag)": _uses(images, tags),
            "AgLibraryKeywordSynonym(keyword, name)": [
                (n, name) for p, n in tags.items() if p for name in (synonyms or {}).get(p[-1], [])
            ],
            "AgHarvestedExifMetadata(image, gpsLatitude, gpsLongitude, cameraModelRef, lensRef)": [
                (n, *(i.position or (None, None)), cameras.get(i.camera), None) for n, i in images
            ],
            f"AgInternedExifCameraModel({key}, value)": [(n, c) for c, n in cameras.items()],
            f"AgInternedExifLens({key}, value)": [],
            "AgHarvestedIptcMetadata(image, cityRef)": [(n, cities.get(i.city)) for n, i in images],
            f"AgInternedIptcCity({key}, value)": [(n, city) for city, n in cities.items()],
        },
    )


WRITERS = {"digiKam": write_digikam, "darktable": write_darktable, "Lightroom": write_lightroom}


def execute(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def _write(path, tables):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        for table, rows in tables.items():
            database.execute(f"CREATE TABLE {table}")
            marks = ", ".join("?" * (table.count(",") + 1))
            database.executemany(f"INSERT INTO {table.partition('(')[0]} VALUES ({marks})", rows)
    return path


def _numbered(things):
    return {thing: number for number, thing in enumerate(dict.fromkeys(things), 1)}


def _tree(items):
    paths = [tuple(text.split("|")) for text in _numbered(k for i in items for k in i.keywords)]
    return _numbered(path[: depth + 1] for path in paths for depth in range(len(path)))


def _uses(images, tags):
    return [(n, tags[tuple(text.split("|"))]) for n, item in images for text in item.keywords]


def _positions(images):
    return [(n, *item.position) for n, item in images if item.position]


def _folder(item):
    return item.path.rpartition("/")[0]


def _file(item):
    return item.path.rpartition("/")[2]


def _iso(item):
    return item.time and item.time.isoformat(timespec="milliseconds")
