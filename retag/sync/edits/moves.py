"""Follows the photos that the owner has renamed or moved."""

from collections import defaultdict
from contextlib import suppress
from functools import cache
from posixpath import basename

from retag.photos.identity import image_digest
from retag.sync.ledger import Photo, size_in
from retag.sync.library import OwnerFiles


def follow_moved_photos(library: OwnerFiles) -> None:
    """Give the ledger's photos their present names."""
    ledger, is_new_run = library.ledger, library.ledger.run != library.run
    ledger.run = library.run
    for photo in ledger.photos.values():
        # A run that was cut off may have moved the answers to the new name, and nothing else.
        if is_new_run if photo.name in library.digests else photo.name in library.answers:
            photo.run_name = photo.name
    moves = {new: ledger.track(old) for new, old in _former_names(library).items()}
    for photo in moves.values():
        del ledger.by_name[photo.name]
    for name, photo in moves.items():
        if overwritten := ledger.by_name.get(name):
            overwritten.name = ""
        photo.name, ledger.by_name[name] = name, photo


def _former_names(library: OwnerFiles) -> dict[str, str]:
    """Return the name under which retag last knew each photo that has another now.

    A renamed photo keeps its file's number on the drive, which a backup copy does not. One that
    was edited too is known by its picture.
    """
    ledger, photos = library.ledger, library.photos
    tracked = {photo.run_name for photo in ledger.photos.values()}
    stamps = {name: read.stamp for name, read in library.last_scan.items() if name not in tracked}
    for name, photo in ledger.by_name.items():
        stamps[name] = photo.stamp or getattr(library.scanned(photo), "stamp", "")
    unchanged = {name for name, found in photos.items() if stamps.get(name) == found.stamp}
    by_stamp = defaultdict(list)
    for name in photos.keys() - unchanged:
        by_stamp[photos[name].stamp].append(name)

    @cache  # the new files are read only if a picture is looked for
    def by_picture() -> defaultdict[str, list[str]]:
        files = defaultdict(list)
        for name in photos.keys() - stamps.keys():
            with suppress(OSError):
                files[image_digest(library.source / name)].append(name)
        return files

    def edited_copies(photo: Photo) -> list[str]:
        """A file of the same size and another number is a backup, and the photo itself is away."""
        copies = by_picture()[digest] if (digest := library.picture_digest(photo)) else []
        backups = [name for name in copies if size_in(photos[name].stamp) == size_in(photo.stamp)]
        return [n for n in copies if n not in backups or library.inode(n) == photo.inode]

    former: dict[str, str] = {}
    for name in sorted(filter(stamps.get, stamps.keys() - unchanged)):
        known, alike = ledger.by_name.get(name), by_stamp.get(stamps[name], [])
        if known and known.inode:
            alike = [new for new in alike if library.inode(new) == known.inode]
            if not alike and name not in photos:
                alike = edited_copies(known)
        elif not alike and name not in photos and name in library.answers:
            alike = edited_copies(Photo(0, name, name, stamps[name]))
        elif len(alike) > 1:
            alike = [new for new in alike if basename(new) == basename(name)]
        if len(alike) == 1:
            former.setdefault(alike[0], name)
    return former
