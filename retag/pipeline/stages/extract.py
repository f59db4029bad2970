"""features.h5: a row of features for each picture, from pixels or from the user's file.

Features are found again by the digest of a photo's image data, so one that was renamed, moved or
given other keywords is not looked at twice.
A RAW whose JPEG is readable shares that JPEG's row.
"""

import hashlib
import logging
import shlex
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np

from retag.errors import RetagError, counted, some_of
from retag.pipeline.extraction.describe import PHOTOS_A_TASK, Outcomes, describe_photos
from retag.pipeline.extraction.previous import identify_photos, read_previous_run
from retag.sources import nuswide
from retag.sources.features_file import checked_features, read_backbone, read_features
from retag.sources.folder import twins
from retag.sources.listing import is_word_count_file
from retag.system.progress import progress
from retag.workdir.artifacts.artifact import ArtifactRecord, MissingArtifact, digest
from retag.workdir.artifacts.chunks import Chunks
from retag.workdir.artifacts.features import (
    Features,
    PhotoVersion,
    locations_in_chunks,
    save_chunk,
    write_extracted,
    write_imported,
)
from retag.workdir.history.photos import follow_renames
from retag.workdir.upgrade.digests import old_digests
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
    follow_renames(work.root, digests, _digests_before(work))
    fingerprint = digest([list(digests.items()), [rows.dtype.str, *filter(None, [backbone])]])
    write_imported(work.target(record), fingerprint, _versions(work, digests), rows, backbone)


def _extract_features(work: Work, record: ArtifactRecord) -> None:
    previous, reusable = read_previous_run(work, record)
    chunks = _chunks(work, record)
    locations = reusable | locations_in_chunks(chunks)
    stamps = {photo.name: photo.stamp for photo in work.listing.photos}
    unchanged = {name: key for name, (stamp, key) in previous.items() if stamp == stamps.get(name)}
    digests, skipped = identify_photos(work, unchanged)
    known = {photo.digest for photo in previous.values()} | locations.keys()
    old = old_digests(work.source, digests, unchanged, known)
    locations |= {key: locations[then] for key, then in old.items() if then in locations}

    while True:  # a second time only if a RAW has lost its JPEG
        names = list(digests)
        wanted = {digests[names[twin]]: names[twin] for twin in twins(names)}
        unread = {name: key for key, name in wanted.items() if key not in locations}
        if not unread:
            break
        failed = _describe(work, unread, len(wanted), chunks)
        locations |= locations_in_chunks(chunks)
        skipped |= {name: failed[key] for name, key in digests.items() if key in failed}
        digests = {name: key for name, key in digests.items() if key not in failed}
    for name, reason in skipped.items():
        log.warning("Skipped %s: %s", name, reason)
    if not digests:
        raise RetagError(f"no photo in {work.source} can be read")

    as_known = {name: old.get(key, key) for name, key in digests.items()}
    before = _digests_before(work)
    follow_renames(work.root, as_known, before)
    if old:
        follow_renames(work.root, digests, digests)
    fingerprint = digest([list(digests.items()), record.settings, record.other_inputs.get("model")])
    if reusable and list(as_known.items()) == list(before.items()):
        fingerprint = work.fingerprint("features")
    # A photo that is found neither by name nor by digest may be on a drive that is not mounted.
    unclaimed = locations.keys() - {*digests.values(), *old.values()}
    gone = sorted(previous.keys() - digests.keys())
    missing = {name: previous[name] for name in gone if previous[name].digest in unclaimed}
    photos = _versions(work, digests)
    write_extracted(work.target(record), fingerprint, photos, skipped, missing, locations)
    if missing:
        _warn_of_missing(work, list(missing))


def _chunks(work: Work, record: ArtifactRecord) -> Chunks:
    """Return the chunks of an unfinished extraction, also of one that release 0.1 began."""
    key = digest(record.settings)
    if not (work.root / CHUNKS / record.artifact / key).exists():
        key = digest([record.settings, record.other_inputs.get("model")])
    return work.chunks(record, key)


def _describe(work: Work, unread: Mapping[str, str], total: int, chunks: Chunks) -> dict[str, str]:
    """Save in chunks the features of the `unread` photos, which are given with their digests.

    Returns, by digest, why the photos that could not be read failed.
    """
    failed: dict[str, str] = {}
    held: Outcomes = {}
    with progress("Looking", total, "photo", total - len(unread)) as bar:
        for outcomes in chain(describe_photos(work, list(unread)), [{}]):
            held |= outcomes
            bar.update(len(outcomes))
            if outcomes and len(held) < PHOTOS_A_CHUNK:
                continue
            failed |= {unread[name]: why for name, why in held.items() if isinstance(why, str)}
            if good := {unread[n]: seen for n, seen in held.items() if not isinstance(seen, str)}:
                save_chunk(chunks, good)
            held = {}
    looked_at = counted(len(unread), "crop" if work.settings.boxes else "photo")
    log.info("retag looked at %s, %.1f a second", looked_at, bar.rate())
    return failed


def _versions(work: Work, digests: Mapping[str, str]) -> dict[str, PhotoVersion]:
    found = (photo for photo in work.listing.photos if photo.name in digests)
    return {photo.name: PhotoVersion(photo.stamp, digests[photo.name]) for photo in found}


def _digests_before(work: Work) -> dict[str, str]:
    with suppress(MissingArtifact), work.open(Features) as before:
        return before.digests()
    return {}


def _warn_of_missing(work: Work, missing: list[str]) -> None:
    log.warning(
        "%s missing (%s). The features are kept for when %s back; `retag prune --work %s` "
        "drops them.",
        "1 photo is" if len(missing) == 1 else f"{len(missing):,} photos are",
        some_of(missing, 3),
        "it is" if len(missing) == 1 else "they are",
        shlex.quote(str(work.root)),
    )
