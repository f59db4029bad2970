"""features.h5: a row of features for each picture, from pixels or from the user's file.

Features are found again by the digest of a photo's image data, so one that was renamed, moved or
given other keywords is not looked at twice.
A RAW whose JPEG is readable shares that JPEG's row.
"""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np

from retag.backbones.choice import tell_of_better
from retag.errors import RetagError, counted
from retag.pipeline.extraction.describe import PHOTOS_A_TASK, Outcomes, describe_photos
from retag.pipeline.extraction.missing import missing_photos, warn_of_missing_photos
from retag.pipeline.extraction.previous import identify_photos, read_previous_run
from retag.sources import nuswide
from retag.sources.features_file import checked_features, read_backbone, read_features
from retag.sources.folder import twins
from retag.sources.listing import is_word_count_file
from retag.system.progress import progress
from retag.workdir.artifacts.artifact import ArtifactRecord, DamagedArtifact, digest
from retag.workdir.artifacts.chunks import Chunks
from retag.workdir.artifacts.features import (
    Features,
    PhotoIndex,
    PhotoVersion,
    RowLocation,
    locations_in_chunk,
    packed,
    write_extracted,
    write_imported,
)
from retag.workdir.history.photos import follow_renames
from retag.workdir.work import CHUNKS, Work

log = logging.getLogger(__name__)

PHOTOS_A_CHUNK = 4 * PHOTOS_A_TASK


def run(work: Work, record: ArtifactRecord) -> None:
    if work.settings.features:
        _import_features(work, record, Path(work.settings.features))
    else:
        _extract_features(work, record)


def _import_features(work: Work, record: ArtifactRecord, path: Path) -> None:
    names = [photo.name for photo in work.listing.photos]
    backbone = None
    if is_word_count_file(path):
        features = checked_features(nuswide.read_word_counts(path.parents[1], names), names, path)
    else:
        features = read_features(path, names)
        backbone = read_backbone(path) if features.dtype.kind == "f" else None
    rows = np.ascontiguousarray(features)
    digests = {n: hashlib.sha256(row).hexdigest()[:32] for n, row in zip(names, rows, strict=True)}
    index = _photo_index(work, digests, {}, {})
    rows = rows if len(index.pictures) == len(rows) else rows[index.pictures]
    follow_renames(work.root, digests, _digests_before(work))
    fingerprint = digest([list(digests.items()), [rows.dtype.str, *filter(None, [backbone])]])
    write_imported(work.target(record), index, rows, fingerprint, backbone)


def _extract_features(work: Work, record: ArtifactRecord) -> None:
    previous = read_previous_run(work, record)
    chunks = _chunks(work, record)
    locations = previous.locations
    for path in chunks.paths():
        locations |= locations_in_chunk(path)
    digests, skipped, file_digests = identify_photos(work, previous)
    locations |= {key: locations[old] for key, old in file_digests.items() if old in locations}
    if previous.from_old_release and locations:
        tell_of_better(work.settings)
    while True:  # a second time only if a RAW has lost its JPEG
        names = list(digests)
        wanted = {digests[names[twin]]: names[twin] for twin in twins(names)}
        unread = [name for key, name in wanted.items() if key not in locations]
        if not unread:
            break
        failed = _describe(work, unread, len(wanted), digests, chunks, locations)
        skipped |= {name: failed[key] for name, key in digests.items() if key in failed}
        digests = {name: key for name, key in digests.items() if key not in failed}
    for name, reason in skipped.items():
        log.warning("Skipped %s: %s", name, reason)
    if not digests:
        raise RetagError(f"no photo in {work.listing.root} can be read")
    missing = missing_photos(previous, digests, {*digests.values(), *file_digests.values()})
    index = _photo_index(work, digests, skipped, missing)
    as_known = {name: file_digests.get(key, key) for name, key in digests.items()}
    before = _digests_before(work)
    follow_renames(work.root, as_known, before)
    if file_digests:
        follow_renames(work.root, digests, digests)
    if list(as_known.items()) == list(before.items()) and previous.same_backbone:
        fingerprint = work.fingerprint("features")
    else:
        fingerprint = digest(
            [list(digests.items()), record.settings, record.other_inputs.get("model")]
        )
    write_extracted(work.target(record), index, locations, fingerprint)
    warn_of_missing_photos(work)


def _chunks(work: Work, record: ArtifactRecord) -> Chunks:
    """Return the chunks of an unfinished extraction, also of one that release 0.1 began."""
    key = digest(record.settings)
    if not (work.root / CHUNKS / record.artifact / key).exists():
        key = digest([record.settings, record.other_inputs.get("model")])
    return work.chunks(record, key)


def _describe(
    work: Work,
    names: Sequence[str],
    total: int,
    digests: Mapping[str, str],
    chunks: Chunks,
    locations: dict[str, RowLocation],
) -> dict[str, str]:
    """Save the photos' features in chunks, and add them to `locations`.

    Returns, by digest, why the photos that could not be read failed.
    """
    failed: dict[str, str] = {}
    held: Outcomes = {}
    with progress("Looking", total, "photo", total - len(names)) as bar:
        for outcomes in chain(describe_photos(work, names), [{}]):
            held |= outcomes
            bar.update(len(outcomes))
            if outcomes and len(held) < PHOTOS_A_CHUNK:
                continue
            failed |= {digests[name]: why for name, why in held.items() if isinstance(why, str)}
            if good := {digests[n]: seen for n, seen in held.items() if not isinstance(seen, str)}:
                name = digest(list(good))
                chunks.save(name, packed(list(good.values())) | {"digests": list(good)})
                locations |= {
                    key: RowLocation(chunks.path(name), row) for row, key in enumerate(good)
                }
            held = {}
    looked_at = counted(len(names), "crop" if work.settings.boxes else "photo")
    log.info("retag looked at %s, %.1f a second", looked_at, bar.rate())
    return failed


def _photo_index(
    work: Work, digests: dict[str, str], skipped: dict[str, str], missing: dict[str, PhotoVersion]
) -> PhotoIndex:
    stamps = {photo.name: photo.stamp for photo in work.listing.photos}
    pictures, picture_of = np.unique(twins(list(digests)), return_inverse=True)
    in_order = [stamps[name] for name in digests]
    return PhotoIndex(digests, in_order, pictures, picture_of, skipped, missing)


def _digests_before(work: Work) -> dict[str, str]:
    if work.path("features").exists():
        with suppress(DamagedArtifact), work.open(Features) as before:
            return before.digests()
    return {}
