"""Tells retag's keywords from the owner's in what a run has read, so that it never learns from its
own guesses. The ledger decides, since catalogues and some programs keep none of retag's marks."""

from retag.keywords import Keyword, Role, distinct, fold
from retag.sync.files.fields import is_automatic
from retag.sync.ledger import ADDED, Action, Ledger
from retag.sync.library import OwnerFiles
from retag.workdir.artifacts.collection import ScannedPhoto


def unbranched(ledger: Ledger, read: ScannedPhoto) -> ScannedPhoto:
    """Return the photo with the keywords under retag's branch in their own places."""
    if not (branches := set(map(fold, ledger.branches))):
        return read
    keywords = (
        k._replace(parents=k.parents[1:]) if fold(k.path[0]) in branches else k
        for k in read.keywords
        if k.parents or fold(k.text) not in branches
    )
    return read._replace(keywords=distinct(keywords))


def with_roles(library: OwnerFiles, ledger: Ledger, name: str, read: ScannedPhoto) -> ScannedPhoto:
    """Return the photo with the roles that the ledger knows. A JPEG may read its RAW's sidecar."""
    group = library.pictures.get(name, []) if ledger.photos else []
    names = [name, *(first.name for first in group[:1] if read.sidecar and not read.catalogued)]
    photos = [ledger.by_name[holder] for holder in names if holder in ledger.by_name]

    def with_role(keyword: Keyword) -> Keyword:
        if is_automatic(keyword):
            # As one word, it is a tag apart from the owner's of that name.
            return Keyword("|".join(keyword.path), role=Role.PROTECTED)
        record = next(filter(None, (photo.record(keyword) for photo in photos)), None)
        if not record or keyword.role not in (Role.OWN, Role.MACHINE):
            return keyword
        is_beside = any("@" not in slot for slot in record.slots)
        if record.action in (*ADDED, Action.FOREIGN) and is_beside:
            return keyword._replace(role=Role.MACHINE)
        return keyword._replace(role=Role.OWN) if record.action == Action.OWNED else keyword

    if library.is_given or not (photos or any(map(is_automatic, read.keywords))):
        return read
    hidden = [k for photo in photos if not read.catalogued for k in photo.hidden_inside()]
    return read._replace(keywords=distinct(map(with_role, read.keywords + hidden)))
