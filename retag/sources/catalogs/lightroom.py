"""Lightroom Classic's `.lrcat`."""

import sqlite3
from pathlib import Path

from retag.sources.catalogs.contents import Comparison, Contents, Program, Queries, Tags, tree_paths
from retag.sources.catalogs.database import ids_if_there, rows_if_there

_IMAGES = """
    SELECT image.id_local, absolutePath || pathFromRoot || idx_filename FROM Adobe_images image
    JOIN AgLibraryFile file ON file.id_local = image.rootFile
    JOIN AgLibraryFolder folder ON folder.id_local = file.folder
    JOIN AgLibraryRootFolder root ON root.id_local = folder.rootFolder
    WHERE masterImage IS NULL"""
_PEOPLE = "SELECT id_local FROM AgLibraryKeyword WHERE keywordType = 'person'"
_NOT_EXPORTED = "SELECT id_local FROM AgLibraryKeyword WHERE NOT includeOnExport"
_GEAR = """
    SELECT image, model.value, lens.value FROM AgHarvestedExifMetadata
    LEFT JOIN AgInternedExifCameraModel model ON model.id_local = cameraModelRef
    LEFT JOIN AgInternedExifLens lens ON lens.id_local = lensRef"""
_PLACES = """
    SELECT image, value FROM AgHarvestedIptcMetadata
    JOIN AgInternedIptc{0} place ON place.id_local = {0}Ref"""
_QUERIES = Queries(
    tags="SELECT image, tag FROM AgLibraryKeywordImage",
    time="SELECT id_local, captureTime FROM Adobe_images",
    position="SELECT image, gpsLatitude, gpsLongitude FROM AgHarvestedExifMetadata",
    gear=[_GEAR],
    places=[_PLACES.format(kind) for kind in ("Location", "City", "State", "Country")],
    properties={
        "Rating": "SELECT id_local, CAST(rating AS INTEGER) FROM Adobe_images",
        "Label": "SELECT id_local, colorLabels FROM Adobe_images",
        # No file has this property, so a photo whose changes are not saved always differs.
        "Unsaved": "SELECT image, 'yes' FROM Adobe_AdditionalMetadata WHERE externalXmpIsDirty",
    },
)


def read(database: sqlite3.Connection, _: Path) -> Contents:
    paths = {image: path.replace("\\", "/") for image, path in database.execute(_IMAGES) if path}
    tags = Tags(
        tree_paths(database.execute("SELECT id_local, parent, name FROM AgLibraryKeyword")),
        people=ids_if_there(database, _PEOPLE),
        private=ids_if_there(database, _NOT_EXPORTED),
        synonyms=rows_if_there(database, "SELECT keyword, name FROM AgLibraryKeywordSynonym"),
    )
    return Contents(database, _QUERIES, paths, tags)


def would_lose(photo: Comparison, removes: bool) -> bool:
    """Lightroom replaces all that the catalogue has with what the files have."""
    return photo.is_incomplete()


PROGRAM = Program(
    "Lightroom",
    "*.lrcat",
    frozenset({"Adobe_images", "AgLibraryFile", "AgLibraryKeyword"}),
    read,
    homes=("Pictures/Lightroom",),
    would_lose=would_lose,
    save_step="In Lightroom, select those folders' photos and choose Metadata > Save Metadata to "
    "Files. (That also saves the keywords which you leave out of Lightroom's exports.)",
    read_step="Before you change them in Lightroom, select the photos in {folders} and choose "
    "Metadata > Read Metadata from Files.",
    reads_sidecars_of_raw_only=True,
)
