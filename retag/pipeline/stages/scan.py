"""collection.h5: every photo's keywords and facts. Only files that changed are read again."""

import logging
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import islice

from retag.errors import MissingExtra, require
from retag.keywords import Keyword
from retag.photos.metadata.facts import Facts
from retag.photos.metadata.meaning import with_people
from retag.photos.regions import split_box_name
from retag.pipeline.fingerprints import READER
from retag.pipeline.pool import run_guarded
from retag.sources.catalogs import catalogs_near
from retag.sources.classes import describe
from retag.sources.datasets import BoxDataset
from retag.sources.datasets.boxes import picture_size
from retag.sources.datasets.hints import label_hints
from retag.sources.folder import FoundPhoto
from retag.sources.metadata import read_metadata
from retag.sources.source import Catalog, Tagging
from retag.sync.syncing import after_scan
from retag.system.blocks import blocks
from retag.system.progress import progress
from retag.tags.classes import DatasetInfo
from retag.workdir.artifacts.artifact import ArtifactRecord, MissingArtifact
from retag.workdir.artifacts.collection import Collection, ScannedPhoto, write_collection
from retag.workdir.work import Work

log = logging.getLogger(__name__)

PHOTOS_A_TASK = 256
FEW_TAGGED = 0.25
"""Below this share of photos with keywords, they may well be in a catalogue."""
LATER_STAGES = ("retag.pipeline.stages.labels", "retag.pipeline.stages.solve")
"""These are slow to load, so they are imported while the workers are busy."""
UNREAD = ScannedPhoto([], "", "", "")
"""With no stamp, the photo is tried again."""


def run(work: Work, record: ArtifactRecord) -> None:
    listing = work.listing
    tagging = listing.tags.read() if listing.tags else Tagging({})
    given, catalog, dataset = tagging
    if work.settings.boxes and dataset:
        _store_boxes(work, record, dataset)
        return
    if isinstance(listing.tags, BoxDataset):
        log.info("This judges which classes each photo shows. To judge each box, add --boxes.")
    if catalog:
        photos = _with_catalog(work, given, catalog)
    elif listing.tags:
        read = _read_files(work, listing.photos, with_keywords=False)
        photos = {
            name: scanned._replace(keywords=with_people(given[name], scanned.facts.people))
            for name, scanned in read.items()
        }
    else:
        photos = _read_file_keywords(work)
    photos = after_scan(work, photos, catalog.program if catalog else None)
    write_collection(work.target(record), photos, catalog, dataset)


def _store_boxes(work: Work, record: ArtifactRecord, of_photos: DatasetInfo) -> None:
    """Write collection.h5 with each box as a picture that has one class."""
    listing = work.listing
    photo_of = {box.name: split_box_name(box.name)[0] for box in listing.photos}
    keywords = {box: [Keyword(listing.box_classes[box])] for box in photo_of}
    sizes = {
        photo: picture_size((0, 0), work.source / photo) for photo in sorted({*photo_of.values()})
    }
    dataset = describe(keywords, of_photos.classes, of_photos.splits, [])._replace(sizes=sizes)
    boxes = {box.name: _scanned(box, keywords[box.name], Facts()) for box in listing.photos}
    write_collection(work.target(record), boxes, dataset=dataset)


def _with_catalog(
    work: Work, given: Mapping[str, list[Keyword]], catalog: Catalog
) -> dict[str, ScannedPhoto]:
    """Return each photo's keywords from the catalogue, or from its files if that lacks it."""
    others = [photo for photo in work.listing.photos if photo.name not in given]
    try:
        read = _read_files(work, others, with_keywords=True)
    except MissingExtra as missing:
        log.warning("%s. Going on as if they had none.", missing)
        read = dict.fromkeys((photo.name for photo in others), UNREAD)
    return {
        photo.name: read.get(photo.name)
        or _scanned(photo, given[photo.name], catalog.facts[photo.name], catalogued=True)
        for photo in work.listing.photos
    }


def _read_file_keywords(work: Work) -> dict[str, ScannedPhoto]:
    """Return the keywords in the photos' files.

    If there are few or none, say which option reads the labels beside them, or a catalogue.
    """
    try:
        photos = _read_files(work, work.listing.photos, with_keywords=True)
    except MissingExtra:
        _point_to_labels(work)
        raise
    tagged = sum(bool(photo.keywords) for photo in photos.values())
    if tagged < FEW_TAGGED * len(photos):
        _point_to_labels(work)
        for program, path in islice(catalogs_near(work.source), 3):
            log.warning(
                "%s of the %s photos have keywords in their files. If yours are in %s, add "
                "--catalog %s",
                *(f"{tagged:,}", f"{len(photos):,}", program, shlex.quote(str(path))),
            )
    return photos


def _point_to_labels(work: Work) -> None:
    for hint in label_hints(work.source, [photo.name for photo in work.listing.photos]):
        log.info("Few or no keywords were found in the photos. %s", hint)


def _read_files(
    work: Work, photos: Sequence[FoundPhoto], with_keywords: bool
) -> dict[str, ScannedPhoto]:
    before = _scanned_before(work, with_keywords) if photos else {}
    known = {photo.name: _scanned(photo, [], Facts()) for photo in photos if not photo.stamp}
    for photo in photos:
        then = before.get(photo.name)
        if photo.stamp and then and then == _scanned(photo, then.keywords, then.facts):
            known[photo.name] = then
    if changed := [photo for photo in photos if photo.name not in known]:
        if with_keywords:
            require("exiv2", "photos", "Without --tags, reading the photos' own keywords")
        known |= _read_in_workers(work, changed, with_keywords)
    return {photo.name: known[photo.name] for photo in photos}


def _read_in_workers(
    work: Work, photos: Sequence[FoundPhoto], with_keywords: bool
) -> Iterator[tuple[str, ScannedPhoto]]:
    batches = (photos[block] for block in blocks(len(photos), PHOTOS_A_TASK))
    read = partial(read_metadata, work.source, with_keywords)
    with progress("Reading keywords", len(photos), "photo") as bar:
        for batch, results in run_guarded(replace(work, scheduler=None), read, batches):
            for photo, result in zip(batch, results or ["it crashed the reader"], strict=True):
                if isinstance(result, str):
                    log.warning("Read no keywords from %s: %s", photo.name, result)
                yield photo.name, UNREAD if isinstance(result, str) else _scanned(photo, *result)
            bar.update(len(batch))
            for module in LATER_STAGES:
                import_module(module)


def _scanned_before(work: Work, with_keywords: bool) -> dict[str, ScannedPhoto]:
    with suppress(MissingArtifact), work.open(Collection) as collection:
        read_from = collection.record.other_inputs
        if read_from.get("reader") == READER and not (with_keywords and "tags" in read_from):
            return collection.photos()
    return {}


def _scanned(
    photo: FoundPhoto, keywords: list[Keyword], facts: Facts, catalogued: bool = False
) -> ScannedPhoto:
    _, stamp, sidecar, sidecar_stamp, second = photo
    return ScannedPhoto(
        keywords, stamp, sidecar or "", sidecar_stamp, facts, second or "", catalogued
    )
