"""features.h5: a row of features for each picture, from pixels or from the user's file.

Features are found again by the digest of a photo's content, so a photo that was touched, renamed
or moved is not looked at twice. A RAW whose JPEG is readable shares that JPEG's row.
"""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np

from retag.errors import RetagError
from retag.pipeline.fingerprints import file_digest
from retag.pipeline.stages.describe import PHOTOS_A_TASK, Outcomes, describe_photos
from retag.pipeline.work import Work
from retag.sources import nuswide
from retag.sources.features_file import checked_features, read_backbone, read_features
from retag.sources.folder import twins
from retag.sources.listing import is_word_count_file
from retag.store.artifact import DamagedArtifact, Record, digest
from retag.store.chunks import Chunks
from retag.store.features import Features, Place, Roster, packed, places_in_chunk, write_features
from retag.store.verdicts import follow_renames
from retag.system.blocks import map_blocks
from retag.system.progress import progress

log = logging.getLogger(__name__)

PHOTOS_A_CHUNK = 4 * PHOTOS_A_TASK


def run(work: Work, record: Record) -> None:
    if work.settings.features:
        _import_features(work, record, Path(work.settings.features))
    else:
        _extract_features(work, record)


def _import_features(work: Work, record: Record, path: Path) -> None:
    names = [photo.name for photo in work.listing.photos]
    backbone = None
    if is_word_count_file(path):
        features = checked_features(nuswide.read_word_counts(path.parents[1], names), names, path)
    else:
        features = read_features(path, names)
        backbone = read_backbone(path) if features.dtype.kind == "f" else None
    rows = np.ascontiguousarray(features)
    digests = {n: hashlib.sha256(row).hexdigest()[:32] for n, row in zip(names, rows, strict=True)}
    roster = _roster(work, digests, {})
    rows = rows if len(roster.pictures) == len(rows) else rows[roster.pictures]
    _store(work, record, roster, rows, [rows.dtype.str, *filter(None, [backbone])], backbone)


def _extract_features(work: Work, record: Record) -> None:
    chunks = work.chunks(record, digest(record.settings))
    stamped, places = _made_before(work, record)
    for path in chunks.paths():
        places |= places_in_chunk(path)
    digests, skipped = _digests(work, stamped)
    while True:  # a second time only if a RAW has lost its JPEG
        names = list(digests)
        wanted = {digests[names[index]]: names[index] for index in twins(names)}
        missing = [name for key, name in wanted.items() if key not in places]
        if not missing:
            break
        failed = _describe(work, missing, len(wanted), digests, chunks, places)
        skipped |= {name: failed[key] for name, key in digests.items() if key in failed}
        digests = {name: key for name, key in digests.items() if key not in failed}
    for name, reason in skipped.items():
        log.warning("Skipped %s: %s", name, reason)
    if not digests:
        raise RetagError(f"no photo in {work.listing.root} can be read")
    roster = _roster(work, digests, skipped)
    found = [places[digests[names[index]]] for index in roster.pictures]
    _store(work, record, roster, found, record.settings)


def _describe(
    work: Work,
    names: Sequence[str],
    total: int,
    digests: Mapping[str, str],
    chunks: Chunks,
    places: dict[str, Place],
) -> dict[str, str]:
    """Save the photos' features as chunks, and note their `places`. Returns why others failed."""
    failed: dict[str, str] = {}
    held: Outcomes = {}
    with progress("extract", total, "photo", total - len(names)) as bar:
        for outcomes in chain(describe_photos(work, names), [{}]):
            held |= outcomes
            bar.update(len(outcomes))
            if outcomes and len(held) < PHOTOS_A_CHUNK:
                continue
            failed |= {digests[name]: why for name, why in held.items() if isinstance(why, str)}
            if good := {digests[n]: own for n, own in held.items() if not isinstance(own, str)}:
                name = digest(list(good))
                chunks.save(name, packed(list(good.values())) | {"digests": list(good)})
                places |= {key: Place(chunks.path(name), row) for row, key in enumerate(good)}
            held = {}
    return failed


def _made_before(work: Work, record: Record) -> tuple[dict[tuple[str, str], str], dict[str, Place]]:
    """From the last run: the digest of each (name, stamp), and the features of each digest."""
    path = work.path("features")
    if path.exists():
        with suppress(DamagedArtifact), work.open(Features) as before:
            made, digests = before.record, list(before.digests().values())
            if "features" not in made.outside:
                seen = zip(before.photos(), before.stamps(), strict=True)
                pictures = before.pictures().tolist() if made.settings == record.settings else []
                places = {digests[index]: Place(path, row) for row, index in enumerate(pictures)}
                return dict(zip(seen, digests, strict=True)), places
    return {}, {}


def _digests(
    work: Work, stamped: Mapping[tuple[str, str], str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The digest of each photo that can be opened, and why the others cannot."""
    photos, skipped = work.listing.photos, {}

    def read(block: slice) -> dict[str, str]:
        digests = {}
        for name, stamp, *_ in photos[block]:
            try:
                digests[name] = stamped.get((name, stamp)) or file_digest(work.listing.root / name)
            except OSError as error:
                skipped[name] = str(error.strerror)
        return digests

    found: dict[str, str] = {}
    with progress("fingerprints", len(photos), "photo") as bar:
        for digests in map_blocks(read, len(photos), 100, work.jobs):
            found |= digests
            bar.update(len(digests))
    return found, dict(sorted(skipped.items()))


def _roster(work: Work, digests: dict[str, str], skipped: dict[str, str]) -> Roster:
    stamps = {photo.name: photo.stamp for photo in work.listing.photos}
    pictures, picture_of = np.unique(twins(list(digests)), return_inverse=True)
    return Roster(digests, [stamps[name] for name in digests], pictures, picture_of, skipped)


def _store(
    work: Work,
    record: Record,
    roster: Roster,
    rows: np.ndarray | list[Place],
    recipe: object,
    backbone: str | None = None,
) -> None:
    follow_renames(work.root, roster.digests, _digests_before(work))
    fingerprint = digest([list(roster.digests.items()), recipe])
    write_features(work.target(record), roster, rows, fingerprint, backbone)


def _digests_before(work: Work) -> dict[str, str]:
    if work.path("features").exists():
        with suppress(DamagedArtifact), work.open(Features) as before:
            return before.digests()
    return {}
