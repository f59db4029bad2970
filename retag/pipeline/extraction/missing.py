"""Photos that are gone for now, as when a drive is not mounted. Their features are kept."""

import logging
import shlex
from collections.abc import Container

from retag.errors import some_of
from retag.pipeline.extraction.previous import PreviousRun
from retag.workdir.artifacts.features import Features, PhotoVersion, drop_missing
from retag.workdir.work import Work

log = logging.getLogger(__name__)


def missing_photos(
    previous: PreviousRun, names: Container[str], digests: Container[str]
) -> dict[str, PhotoVersion]:
    """Return the photos that have features, and are now found neither by name nor by digest."""
    return {
        name: state
        for name, state in sorted(previous.photos.items())
        if name not in names and state.digest not in digests and state.digest in previous.locations
    }


def warn_of_missing_photos(work: Work) -> None:
    with work.open(Features) as features:
        missing = list(features.missing())
    if missing:
        log.warning(
            "%s missing (%s). The features are kept for when %s back; `retag prune --work %s` "
            "drops them.",
            "1 photo is" if len(missing) == 1 else f"{len(missing):,} photos are",
            some_of(missing, 3),
            "it is" if len(missing) == 1 else "they are",
            shlex.quote(str(work.root)),
        )


def prune(work: Work) -> list[str]:
    """Drop the features of the photos that were missing in the last run, and return their names."""
    with work.open(Features) as features:
        missing = list(features.missing())
    if missing:
        drop_missing(features.path)
    return missing
