"""collection.h5: every photo's keywords and facts. Only files that changed are read again."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from retag.errors import UnreadablePhoto, require, some_of
from retag.keywords.facts import Facts, read_facts
from retag.keywords.keyword import Keyword, distinct
from retag.keywords.reading import read_keywords
from retag.pipeline.fingerprints import READER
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
UNREAD = Scanned([], "", "", "")
"""With no stamp, the photo is tried again."""


def run(work: Work, record: Record) -> None:
    given = _given_keywords(work)
    photos = _read_files(work, with_keywords=given is None)
    if given is not None:
        pairs = zip(photos.items(), given, strict=True)
        photos = {name: read._replace(keywords=own) for (name, read), own in pairs}
    _store(work, record, photos)


def store_untagged(work: Work, record: Record) -> None:
    _store(work, record, _read_files(work, with_keywords=False))


def _store(work: Work, record: Record, photos: dict[str, Scanned]) -> None:
    content: list[object] = [list(photos), [read.keywords for read in photos.values()]]
    content += [(name, read.facts) for name, read in photos.items() if read.facts != Facts()]
    write_collection(work.target(record), photos, digest(content))


def _given_keywords(work: Work) -> Sequence[list[Keyword]] | None:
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
    return None


def _read_files(work: Work, with_keywords: bool) -> dict[str, Scanned]:
    photos, before = work.listing.photos, _scanned_before(work, with_keywords)
    known = {photo.name: Scanned([], *_stamps(photo)) for photo in photos if not photo.stamp}
    for photo in photos:
        if photo.stamp and before.get(photo.name, UNREAD)[1:4] == _stamps(photo):
            known[photo.name] = before[photo.name]
    if changed := [photo for photo in photos if photo.name not in known]:
        if with_keywords:
            require("exiv2", "photos", "Without --tags, reading the photos' own keywords")
        batches = (changed[block] for block in blocks(len(changed), PHOTOS_A_TASK))
        read = partial(_read, work.listing.root, with_keywords)
        with progress("keywords", len(changed), "photo") as bar:
            for batch, results in run_guarded(replace(work, scheduler=None), read, batches):
                for photo, own in zip(batch, results or ["it crashed the reader"], strict=True):
                    if isinstance(own, str):
                        log.warning("Read no keywords from %s: %s", photo.name, own)
                    known[photo.name] = UNREAD if isinstance(own, str) else own
                bar.update(len(batch))
    return {photo.name: known[photo.name] for photo in photos}


def _read(root: Path, with_keywords: bool, photos: Sequence[FoundPhoto]) -> list[Scanned | str]:
    results: list[Scanned | str] = []
    for photo in photos:
        path, sidecar = root / photo.name, root / photo.sidecar if photo.sidecar else None
        try:
            keywords = read_keywords(path, sidecar) if with_keywords else []
            facts = read_facts(path, [sidecar] if sidecar else [])
            results.append(Scanned(keywords, *_stamps(photo), facts))
        except UnreadablePhoto as error:
            results.append(str(error))
    return results


def _scanned_before(work: Work, with_keywords: bool) -> dict[str, Scanned]:
    if work.path("collection").exists():
        with suppress(DamagedArtifact), work.open(Collection) as collection:
            outside = collection.record.outside
            if outside.get("reader") == READER and not (with_keywords and "tags" in outside):
                return collection.photos()
    return {}


def _stamps(photo: FoundPhoto) -> tuple[str, str, str]:
    return photo.stamp, photo.sidecar or "", photo.sidecar_stamp
