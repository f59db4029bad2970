"""Hands `retag.sync` what a work folder knows of the photos."""

from collections.abc import Iterable
from contextlib import suppress

from retag.errors import RetagError
from retag.keywords import Keyword
from retag.sources import mirflickr, nuswide
from retag.sources.catalogs import PROGRAMS
from retag.sources.folder import FoundPhoto, find_photos
from retag.sources.listing import is_text
from retag.sync.edits.refresh import Refresh
from retag.sync.ledger import Ledger, ledger_exists
from retag.sync.library import OwnerFiles
from retag.sync.privacy import Privacy
from retag.sync.programs import Programs
from retag.workdir.answers import NO_ANSWERS, answers_by_photo, last_vocabulary
from retag.workdir.artifacts.collection import Collection, ScannedPhoto
from retag.workdir.artifacts.features import Features
from retag.workdir.tidied import TidiedKeywords
from retag.workdir.work import Work


def after_scan(
    work: Work, scanned: dict[str, ScannedPhoto], program: str | None
) -> dict[str, ScannedPhoto]:
    """Take in the owner's edits, and return the scanned photos with retag's keywords told apart.

    `program` is that of the catalogue which was read, if any.
    """
    photos = work.listing.photos
    if is_research_collection(work):  # its listing knows no sidecars
        photos = find_photos(work.source) if ledger_exists(work.origin.root) else []
    refresh = Refresh(open_library(work, photos), work.origin.root)
    is_same_source = False
    with suppress(RetagError), work.open(Collection) as collection:
        is_same_source = collection.program() == program
    reads_folders = any(known.reads_folders for known in PROGRAMS if known.name == program)
    return refresh.after_scan(scanned, is_same_source, reads_folders)


def open_library(work: Work, photos: Iterable[FoundPhoto]) -> OwnerFiles:
    """Return the library that has these photos now."""
    last_scan, digests, run = {}, {}, ""
    with suppress(RetagError), work.open(Collection) as collection:
        last_scan = collection.photos()
    with suppress(RetagError), work.open(Features) as features:
        digests = {name: seen.digest for name, seen in features.missing().items()}
        digests, run = digests | features.digests(), features.fingerprint
    answer_of, vocabulary = answers_by_photo(work), last_vocabulary(work)

    def tag_name(keyword: Keyword) -> str:
        column = vocabulary.column(keyword)
        return keyword.text if column is None else vocabulary.names[column]

    return OwnerFiles(
        work_root=(work.parent or work).root,
        source=work.source,
        photos={photo.name: photo for photo in photos if is_text(photo.name)},
        last_scan=last_scan,
        is_given=is_given(work),
        run=run,
        digests=digests,
        answered=answer_of,
        answer=lambda photo, keyword: answer_of.get(photo, NO_ANSWERS).of(keyword),
        tag_name=tag_name,
        tidied=TidiedKeywords(work),
    )


def read_privacy(work: Work) -> Privacy:
    """Return what tells the private keywords of the catalogues that hold the last run's photos."""
    library = open_library(work, [])
    library.add_photos(FoundPhoto(name, "", None, "") for name in library.last_scan)
    return Programs(library, Ledger(work.origin.root), work.settings.catalog).privacy


def is_given(work: Work) -> bool:
    """Return whether the owner's keywords come from a table or data set, and not the photos."""
    return bool(work.settings.tags or work.settings.tags_from) or is_research_collection(work)


def is_research_collection(work: Work) -> bool:
    """Return whether the source is MIRFlickr or NUS-WIDE, of which a run reads no XMP."""
    return mirflickr.inner_folder(work.source) is not None or nuswide.is_nuswide(work.source)
