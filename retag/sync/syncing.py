"""Tells retag's keywords from the owner's in what a run has read, so that it never learns from its
own guesses. The ledger decides, since catalogues and some programs keep none of retag's marks."""

from contextlib import suppress

from retag.errors import RetagError
from retag.keywords import Keyword, Role, distinct, fold
from retag.sources.catalogs import PROGRAMS
from retag.sources.folder import find_photos
from retag.sync.edits.refresh import Refresh
from retag.sync.files.fields import is_automatic
from retag.sync.ledger import ADDED_BY_ANY, Action, ledger_exists
from retag.sync.library import OwnerFiles, is_research
from retag.workdir.artifacts.collection import Collection, ScannedPhoto
from retag.workdir.work import Work

Scan = dict[str, ScannedPhoto]


def after_scan(work: Work, scanned: Scan, program: str | None) -> Scan:
    """Take in the owner's edits, and return the scanned photos with retag's keywords told apart.

    `program` is that of the catalogue which was read, if any.
    """
    photos = work.listing.photos
    if is_research(work):  # its listing knows no sidecars
        photos = find_photos(work.source) if ledger_exists(work.origin.root) else []
    library, is_same_source = OwnerFiles(work, photos), False
    with suppress(RetagError), work.open(Collection) as collection:
        is_same_source = collection.program() == program
    reads_folders = any(known.reads_folders for known in PROGRAMS if known.name == program)
    refresh = Refresh(library, scanned)
    if branches := set(map(fold, library.ledger.branches)):
        scanned = {name: _unbranched(read, branches) for name, read in scanned.items()}
    refresh.after_scan(scanned, is_same_source, reads_folders)
    return {name: _with_roles(library, name, read) for name, read in scanned.items()}


def _unbranched(read: ScannedPhoto, branches: set[str]) -> ScannedPhoto:
    """Return the photo with the keywords under retag's branches in their proper places."""
    keywords = (
        k._replace(parents=k.parents[1:]) if fold(k.path[0]) in branches else k
        for k in read.keywords
        if k.parents or fold(k.text) not in branches
    )
    return read._replace(keywords=distinct(keywords))


def _with_roles(library: OwnerFiles, name: str, read: ScannedPhoto) -> ScannedPhoto:
    """Return the photo with the roles that the ledger knows. A JPEG may read its RAW's sidecar."""
    known = library.ledger.by_name
    group = library.pictures.get(name, []) if known else []
    names = [name, *(first.name for first in group[:1] if read.sidecar and not read.catalogued)]
    photos = [known[holder] for holder in names if holder in known]

    def with_role(keyword: Keyword) -> Keyword:
        if is_automatic(keyword):
            # As one word, it is a tag apart from the owner's of that name.
            return Keyword("|".join(keyword.path), role=Role.PROTECTED)
        record = next(filter(None, (photo.record(keyword) for photo in photos)), None)
        if not record or keyword.role not in (Role.OWN, Role.MACHINE):
            return keyword
        if record.action in ADDED_BY_ANY and any("@" not in slot for slot in record.slots):
            return keyword.as_guess()
        return keyword.as_owners() if record.action == Action.OWNED else keyword

    if library.is_given or not (photos or any(map(is_automatic, read.keywords))):
        return read
    hidden = [k for photo in photos if not read.catalogued for k in photo.keywords(Action.HIDDEN)]
    return read._replace(keywords=distinct(map(with_role, read.keywords + hidden)))
