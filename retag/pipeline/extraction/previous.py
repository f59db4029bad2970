"""Recognises the photos that an earlier run has read, so that their features are reused."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from retag.backbones.choice import tell_of_better
from retag.photos.identity import image_digest
from retag.photos.regions import split_box_name
from retag.system.blocks import map_blocks
from retag.system.progress import progress
from retag.workdir.artifacts.artifact import ArtifactRecord, MissingArtifact
from retag.workdir.artifacts.features import Features, PhotoVersion, RowLocation
from retag.workdir.upgrade.digests import is_image_digest
from retag.workdir.work import Work


def read_previous_run(
    work: Work, record: ArtifactRecord
) -> tuple[dict[str, PhotoVersion], dict[str, RowLocation]]:
    """Return the photos of the existing features.h5, and by digest its reusable features.

    They are reusable if they were made as `record` asks. A model that was not recorded is taken to
    be the one that is there now.
    """
    with suppress(MissingArtifact), work.open(Features) as before:
        made, model = before.record, record.other_inputs.get("model")
        if "features" in made.other_inputs:  # they came from a file
            return {}, {}
        if made.settings != record.settings or made.other_inputs.get("model", model) != model:
            return before.versions(), {}
        if "digests" not in made.other_inputs:  # the folder's first run since release 0.1
            tell_of_better(work.settings)
        return before.versions(), before.locations()
    return {}, {}


def identify_photos(
    work: Work, unchanged: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Return the digest of each photo that can be opened, and why the others cannot.

    The photos whose digests are given as `unchanged` are not opened.
    """
    names = [photo.name for photo in work.listing.photos]
    read_digest = lru_cache(maxsize=256)(image_digest)  # once for all boxes of a photo
    skipped = {}

    def digest_of(name: str) -> str:
        if is_image_digest(unchanged.get(name, "")):
            return unchanged[name]
        photo, key = split_box_name(name)
        return read_digest(work.source / photo) + (key and f"#{key}")

    def read(block: slice) -> dict[str, str]:
        digests = {}
        for name in names[block]:
            try:
                digests[name] = digest_of(name)
            except OSError as error:
                skipped[name] = str(error.strerror)
        return digests

    found: dict[str, str] = {}
    with progress("Recognising", len(names), "photo") as bar:
        for digests in map_blocks(read, len(names), 100, work.jobs):
            found |= digests
            bar.update(len(digests))
    return found, dict(sorted(skipped.items()))
