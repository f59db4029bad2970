"""collection.h5: every photo's keywords. Only files that changed are read again."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from retag.errors import UnreadablePhoto, require, some_of
from retag.keywords.keyword import Keyword, distinct
from retag.keywords.reading import read_keywords
from retag.pipeline.pool import run_guarded
from retag.pipeline.work import Work
from retag.sources import mirflickr, nuswide
from retag.sources.folder import FoundPhoto
from retag.sources.tables.tags import match_photos, read_tag_table
from retag.store.artifact import DamagedArtifact, Record, digest
from retag.store.collection import Collection, Scanned, write_collection
from retag.system.blocks import blocks
from retag.system.progress import progress

log = logging.getLogger(__name__)

PHOTOS_A_TASK = 64


def run(work: Work, record: Record) -> None:
    store_keywords(work, record, _keywords(work))


def store_keywords(work: Work, record: Record, keywords: Sequence[list[Keyword] | None]) -> None:
    """None stands for keywords that could not be read. With no stamp, they are tried again."""
    photos = {
        photo.name: Scanned([], "", "", "") if own is None else Scanned(own, *_stamps(photo))
        for photo, own in zip(work.listing.photos, keywords, strict=True)
    }
    write_collection(work.target(record), photos, digest([list(photos), keywords]))


def _keywords(work: Work) -> Sequence[list[Keyword] | None]:
    root, photos = work.listing.root, work.listing.photos
    if table := work.settings.tags:
        names = [photo.name for photo in photos]
        keywords, strays = match_photos(read_tag_table(Path(table)), names, root)
        if strays:
            count = f"{len(strays):,} of the photos in {table}"
            log.warning("%s match no photo of the collection: %s", count, some_of(strays))
        return keywords
    if work.listing.layout == "mirflickr":
        return [mirflickr.read_tag_file(root / p.sidecar) if p.sidecar else [] for p in photos]
    if work.listing.layout == "nuswide":
        tags = nuswide.read_nuswide(root, None, 0)
        return [distinct(map(Keyword, tags.get(photo.name, []))) for photo in photos]
    return _own_keywords(work)


def _own_keywords(work: Work) -> list[list[Keyword] | None]:
    photos, before = work.listing.photos, _scanned_before(work)
    known: dict[str, list[Keyword] | None] = {
        photo.name: before[photo.name].keywords if photo.stamp else []
        for photo in photos
        if not photo.stamp or (photo.name in before and before[photo.name][1:] == _stamps(photo))
    }
    if changed := [photo for photo in photos if photo.name not in known]:
        require("exiv2", "photos", "Without --tags, reading the photos' own keywords")
        batches = (changed[block] for block in blocks(len(changed), PHOTOS_A_TASK))
        read = partial(_read, work.listing.root)
        with progress("keywords", len(changed), "photo") as bar:
            for batch, results in run_guarded(replace(work, scheduler=None), read, batches):
                for photo, own in zip(batch, results or ["it crashed the reader"], strict=True):
                    if isinstance(own, str):
                        log.warning("Read no keywords from %s: %s", photo.name, own)
                    known[photo.name] = None if isinstance(own, str) else own
                bar.update(len(batch))
    return [known[photo.name] for photo in photos]


def _read(root: Path, photos: Sequence[FoundPhoto]) -> list[list[Keyword] | str]:
    results: list[list[Keyword] | str] = []
    for photo in photos:
        try:
            sidecar = root / photo.sidecar if photo.sidecar else None
            results.append(read_keywords(root / photo.name, sidecar))
        except UnreadablePhoto as error:
            results.append(str(error))
    return results


def _scanned_before(work: Work) -> dict[str, Scanned]:
    if work.path("collection").exists():
        with suppress(DamagedArtifact), work.open(Collection) as collection:
            if "tags" not in collection.record.outside:
                return collection.photos()
    return {}


def _stamps(photo: FoundPhoto) -> tuple[str, str, str]:
    return photo.stamp, photo.sidecar or "", photo.sidecar_stamp
