"""Fingerprints of the inputs that are no artifacts. None changes when the collection is moved."""

import hashlib
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from retag.errors import RetagError
from retag.methods.catalog import METHODS
from retag.settings import flag
from retag.sources.folder import stamp
from retag.system.digests import file_digest
from retag.workdir.artifacts.artifact import digest
from retag.workdir.artifacts.collection import Collection
from retag.workdir.backbone import model_fingerprint, reader_fingerprint
from retag.workdir.history.rulings import list_rulings, read_rulings
from retag.workdir.history.tidy_steps import steps_fingerprint
from retag.workdir.history.verdicts import read_verdicts
from retag.workdir.work import Work

LISTED = {"photos", "sidecars", "pixels"}
"""These need a look at every file of the source."""
READER = "5"
"""Rises when the same files give other keywords or facts, so that they are read again."""
CHANGES = {
    "digests": "this release knows photos by their image data",
    "model": "the model's weights, preprocessing or precision changed",
    "names": "the model that reads the tags' names changed, or came within reach",
    "reader": "this release reads more from the photos",
    "photos": "photos were added, changed or removed",
    "pixels": "photos were added, changed or removed",
    "sidecars": "the photos' tags changed",
    "knowledge": "the photos' times or places, or your rulings on tags, changed",
    "rulings": "your rulings on tags changed",
    "tidying": "you tidied your keywords",
    "verdicts": "you gave new answers",
    "version": "this release learns in a better way",
}


def of_other_inputs(work: Work, names: Iterable[str]) -> dict[str, str]:
    """Return the fingerprint of each named input, except those that are not in use."""
    return {name: found for name in names if (found := _fingerprint(work, name))}


def describe_change(name: str) -> str:
    """Return the words that tell the user that the named input has changed."""
    return CHANGES.get(name, f"the {flag(name)} file changed")


def _fingerprint(work: Work, name: str) -> str | None:
    if name == "verdicts":
        verdicts = [(v.photo, v.tag, v.present) for v in read_verdicts(work.origin.root)]
        teaching = [(v.photo, v.tag) for v in read_verdicts(work.origin.root, teaching=True)]
        return digest([verdicts, teaching]) if verdicts else None
    if name == "tidying":
        return steps_fingerprint(work.origin.root)
    if name == "version":
        version = METHODS[work.settings.method].version
        return str(version) if version > 1 else None
    if name == "rulings":
        rulings = list_rulings(work.origin.root)
        return digest(rulings) if rulings else None
    if name == "knowledge":
        return _knowledge(work) if METHODS[work.settings.method].context else None
    if name == "reader":
        return READER
    if name == "digests":
        return None if work.settings.features else "image data"
    if name == "model":
        return None if work.settings.features else model_fingerprint(work)
    if name == "names":
        return reader_fingerprint(work)
    if name in LISTED:
        return digest(_listed(work, name))
    if name == "tags" and work.settings.tags_from:
        return work.settings.tags_from
    if (setting := getattr(work.settings, name)) is None:
        return None
    if (path := Path(setting)).is_dir() and name == "tags":
        return digest(path.name)  # its files are watched with the sidecars
    if not path.is_file():
        raise RetagError(
            f"{path} is gone; give {flag(name)} its new path, or use --forget {flag(name)[2:]}"
        )
    return stamp(path) if name in ("features", "catalog") else file_digest(path)


def _knowledge(work: Work) -> str:
    """Return a fingerprint of what tags are read by, beside the labels and the features."""
    rulings = read_rulings(work.origin.root)
    with work.open(Collection) as read:
        taken = hashlib.sha256(read.times().tobytes() + read.positions().tobytes()).hexdigest()
        named = [sorted(names) for names in (read.places(), read.gear(), read.people())]
        stated = [read.synonyms(), rulings.kinds, rulings.same, sorted(rulings.apart)]
        stated.append(read.dataset() is not None)
    return digest([taken, named, stated])


def _listed(work: Work, name: str) -> object:
    listing = work.origin.listing
    if name == "sidecars":
        return listing.tag_stamps()
    if name == "pixels" and work.settings.features:
        return [photo.name for photo in listing.photos]
    # Photos that were skipped for want of the extra are tried again once it is there.
    return [photo[:2] for photo in listing.photos], bool(find_spec("exiv2"))
