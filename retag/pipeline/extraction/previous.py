"""Recognises the photos that an earlier run has read, so that their features are reused."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from retag.photos.identity import PREFIX, image_digest
from retag.photos.regions import split_box_name
from retag.system.blocks import map_blocks
from retag.system.digests import file_digest
from retag.system.progress import progress
from retag.workdir.artifacts.artifact import ArtifactRecord, DamagedArtifact
from retag.workdir.artifacts.features import Features, PhotoVersion, RowLocation
from retag.workdir.work import Work


@dataclass
class PreviousRun:
    """What the existing features.h5 knows of the photos."""

    photos: dict[str, PhotoVersion] = field(default_factory=dict)
    """By name, also those that were missing then."""
    locations: dict[str, RowLocation] = field(default_factory=dict)
    """By digest, the features that the backbone would give again."""
    same_backbone: bool = False
    """Whether the backbone is as it was."""
    from_old_release: bool = False


class PhotoDigests(NamedTuple):
    digests: dict[str, str]
    """Of each photo that can be opened."""
    skipped: dict[str, str]
    """Why the others cannot."""
    file_digests: dict[str, str]
    """By a photo's digest, that of its whole file, where release 0.1 knew it by that."""


def read_previous_run(work: Work, record: ArtifactRecord) -> PreviousRun:
    """Return what can be reused of the existing features.h5, for features made as in `record`."""
    if work.path("features").exists():
        with suppress(DamagedArtifact), work.open(Features) as before:
            made = before.record
            if "features" not in made.other_inputs:
                # Release 0.1 did not record the model. It is taken to be the one that is there now.
                model = record.other_inputs.get("model")
                same_backbone = (
                    made.settings == record.settings
                    and made.other_inputs.get("model", model) == model
                )
                locations = before.locations() if same_backbone else {}
                return PreviousRun(
                    before.missing() | before.file_states(),
                    locations,
                    same_backbone,
                    "digests" not in made.other_inputs,
                )
    return PreviousRun()


def identify_photos(work: Work, previous: PreviousRun) -> PhotoDigests:
    """Return each photo's digest. Only new files and those with a new stamp are opened."""
    photos, root = work.listing.photos, work.listing.root
    known = {state.digest for state in previous.photos.values()} | previous.locations.keys()
    some_by_file = any(not digest.startswith(PREFIX) for digest in known)
    skipped, file_digests = {}, {}

    read_digest = lru_cache(maxsize=256)(image_digest)  # once for all boxes of a photo

    def digest_of(name: str, stamp: str) -> str:
        state = previous.photos.get(name)
        then = state.digest if state and state.stamp == stamp else ""
        if then.startswith(PREFIX):
            return then
        photo, key = split_box_name(name)
        digest = read_digest(root / photo) + (key and f"#{key}")
        if some_by_file and not key and digest not in known:
            whole = then or file_digest(root / name)
            if whole in known:
                file_digests[digest] = whole
        return digest

    def read(block: slice) -> dict[str, str]:
        digests = {}
        for name, stamp, *_ in photos[block]:
            try:
                digests[name] = digest_of(name, stamp)
            except OSError as error:
                skipped[name] = str(error.strerror)
        return digests

    found: dict[str, str] = {}
    with progress("Recognising", len(photos), "photo") as bar:
        for digests in map_blocks(read, len(photos), 100, work.jobs):
            found |= digests
            bar.update(len(digests))
    return PhotoDigests(found, dict(sorted(skipped.items())), file_digests)
