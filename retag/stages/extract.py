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

import h5py
import numpy as np

from retag.errors import RetagError
from retag.files.sources import nuswide
from retag.files.sources.collection import is_word_count_file
from retag.files.sources.features import checked_features, read_features
from retag.files.sources.folder import twins
from retag.files.store.artifact import DamagedArtifact, Record, digest, record_of
from retag.files.store.chunks import Chunks
from retag.files.store.columns import get_text, put_text
from retag.files.store.features import Place, gather, packed
from retag.files.store.verdicts import follow_renames
from retag.methods.blocks import map_blocks
from retag.stages.describe import PHOTOS_A_TASK, Outcomes, describe_photos
from retag.stages.outside import file_digest
from retag.stages.progress import progress
from retag.stages.work import Work

log = logging.getLogger(__name__)

PHOTOS_A_CHUNK = 4 * PHOTOS_A_TASK


def run(work: Work, record: Record) -> None:
    if work.settings.features:
        _import_features(work, record, Path(work.settings.features))
    else:
        _extract_features(work, record)


def _import_features(work: Work, record: Record, path: Path) -> None:
    names = [photo.name for photo in work.listing.photos]
    if is_word_count_file(path):
        features = checked_features(nuswide.read_word_counts(path.parents[1], names), names, path)
    else:
        features = read_features(path, names)
    rows = np.ascontiguousarray(features)
    digests = {n: hashlib.sha256(row).hexdigest()[:32] for n, row in zip(names, rows, strict=True)}
    with work.create(record) as file:
        pictures = _put_photos(work, file, digests, {}, [rows.dtype.str])
        kind = "embeddings" if rows.dtype.kind == "f" else "counts"
        file[kind] = rows if len(pictures) == len(rows) else rows[pictures]


def _extract_features(work: Work, record: Record) -> None:
    chunks = work.chunks(record, digest(record.settings))
    stamped, places = _made_before(work, record)
    for path in chunks.paths():
        with h5py.File(path, locking=False) as chunk:
            places |= {key: Place(path, row) for row, key in enumerate(get_text(chunk, "digests"))}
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
    with work.create(record) as file:
        pictures = _put_photos(work, file, digests, skipped, record.settings)
        gather(file, [places[digests[names[index]]] for index in pictures])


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
        with suppress(DamagedArtifact), work.open("features") as file:
            made, digests = record_of(file), get_text(file, "digests")
            if "features" not in made.outside:
                seen = zip(get_text(file, "photos"), get_text(file, "stamps"), strict=True)
                pictures = file["pictures"][:] if made.settings == record.settings else []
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


def _put_photos(
    work: Work, file: h5py.File, digests: dict[str, str], skipped: dict[str, str], recipe: object
) -> np.ndarray:
    """Write who the photos are. Returns the indices of those that stand for a picture."""
    stamps = {photo.name: photo.stamp for photo in work.listing.photos}
    pictures, picture_of = np.unique(twins(list(digests)), return_inverse=True)
    put_text(file, "photos", list(digests))
    put_text(file, "stamps", [stamps[name] for name in digests])
    put_text(file, "digests", list(digests.values()))
    put_text(file, "skipped", list(skipped))
    put_text(file, "reasons", list(skipped.values()))
    file.update(pictures=pictures, picture_of=picture_of)
    file.attrs["fingerprint"] = digest([list(digests.items()), recipe])
    follow_renames(work.root, digests)
    return pictures
