"""What is on the disk now: each photo's files, renamed photos, and saves that were cut off."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from retag.errors import UnreadablePhoto
from retag.keywords import xmp
from retag.keywords.reading import embedded_lists
from retag.pipeline.in_step.evidence import File
from retag.sources.folder import FoundPhoto
from retag.store.exports.journal import Journal, Planned, digest, marks_digest
from retag.store.exports.ledger import EMBEDDED, MAIN, SECOND, Known
from retag.system.atomic import draft_of

DARKTABLE = b"darktable.sf.net"
DUPLICATE = re.compile(r"(.+)(_\d{2,})(\.[^./]+)\.xmp", re.IGNORECASE)
"""darktable's name for the sidecar of a duplicate: `a_01.jpg.xmp`, beside `a.jpg`."""


def content_of(path: Path) -> bytes | None:
    return xmp.read_sidecar(path) if os.path.lexists(path) else None


def sidecar(content: bytes | None) -> File:
    if not content:
        return File({}, superseded=True)
    return File(xmp.keyword_lists(xmp.parse(content, "a sidecar")), DARKTABLE in content)


def files_of(root: Path, photo: FoundPhoto, is_noted: bool, embeds: bool) -> dict[str, File]:
    """By place. Sidecars with no marks are parsed only if the ledger has noted the photo."""
    files = {}
    contents = [*(xmp.read_sidecar(root / name) for name in photo.sidecars), b"", b""][:2]
    if is_noted or any(xmp.WRITTEN.namespace.encode() in content for content in contents):
        main, second = map(sidecar, contents)
        defers = not main.lists and bool(second.lists)
        files = {MAIN: main._replace(superseded=main.superseded or defers), SECOND: second}
    if embeds:
        files[EMBEDDED] = File(embedded_lists(root / photo.name), embedded=True)
    return files


def identity(root: Path, photo: FoundPhoto) -> str:
    """A renaming keeps the file's number on its drive. A backup copy has another."""
    with suppress(OSError):
        return f"{photo.stamp}/{(root / photo.name).stat().st_ino}"
    return ""


def former_names(photos: Mapping[str, FoundPhoto], stamps: Mapping[str, str]) -> dict[str, str]:
    """For each photo that has been renamed, its name among the `stamps` of the last run."""
    arrived = _by_stamp(photo for name, photo in photos.items() if name not in stamps)
    return {
        photo.name: name
        for name in sorted(stamps.keys() - photos.keys())
        for photo in arrived.get(stamps[name], ())
        if len(arrived[stamps[name]]) == 1 or _file(photo.name) == _file(name)
    }


def follow_moves(
    journal: Journal,
    root: Path,
    photos: Mapping[str, FoundPhoto],
    known: Mapping[str, Known],
    former: Mapping[str, str],
) -> bool:
    """Give the journal the photos' present names. True if any has changed.

    Format 1 knew no identities, so a photo that is not `known` is followed by its `former` name.
    """
    sources = {new: old for new, old in former.items() if old not in known}
    by_stamp = _by_stamp(photos.values())
    for name, (was, _) in known.items():
        if name not in photos or photos[name].stamp != was.partition("/")[0]:
            alike = by_stamp.get(was.partition("/")[0], ())
            sources.update((photo.name, name) for photo in alike if identity(root, photo) == was)
    # Where two names lead to one file, the journal's own word on the other name stands.
    taken = known.keys() - set(sources.values())
    if moves := {old: new for new, old in sources.items() if new not in taken}:
        stems = {_stem(old): _stem(new) for old, new in moves.items()}
        journal.rename(moves, lambda name: _moved_sidecar(root, name, moves, stems))
    return bool(moves)


def _by_stamp(photos: Iterable[FoundPhoto]) -> dict[str, list[FoundPhoto]]:
    by_stamp = defaultdict(list)
    for photo in photos:
        by_stamp[photo.stamp].append(photo)
    return by_stamp


def _moved_sidecar(
    root: Path, name: str, moves: Mapping[str, str], stems: Mapping[str, str]
) -> str:
    """Its name now. It may have been left behind when its photo moved."""
    base, suffix = name[:-4], name[-4:]
    if moved := moves.get(base) or stems.get(base):
        new = moved + suffix
    elif (match := DUPLICATE.fullmatch(name)) and match[1] + match[3] in moves:
        new = stems[match[1]] + match[2] + match[3] + suffix
    else:
        return name
    return new if os.path.lexists(root / new) or not os.path.lexists(root / name) else name


def _stem(name: str) -> str:
    return name.rpartition(".")[0]


def _file(name: str) -> str:
    return PurePosixPath(name).name


def settle(journal: Journal, root: Path) -> bool:
    """Find out whether the saves of a command that was cut off took place. True if any did."""
    happened = {}
    for save in journal.planned():
        with suppress(UnreadablePhoto, OSError):  # then it is asked again
            if (answer := _happened(save, root)) is not None:
                happened[save.id] = answer
    if happened:
        journal.settle(happened)
    return any(happened.values())


def _happened(save: Planned, root: Path) -> bool | None:
    """None while the file is out of reach."""
    if save.new_digest is None:
        return False
    path = Path(save.folder or root) / save.name
    if (content := content_of(path)) is None:
        there = any((root / photo).exists() for photo, _ in save.holders) or not save.holders
        if save.folder:  # it is made at the first save, and pruned only after the last
            there = path.parent.is_dir() if save.old_digest else Path(save.folder).parent.is_dir()
        if not there:
            return None
    draft_of(path.resolve()).unlink(missing_ok=True)
    if digest(content) in (save.old_digest, save.new_digest):
        return digest(content) == save.new_digest
    lists = xmp.keyword_lists(xmp.parse(content, save.name)) if content else {}
    return marks_digest(lists) == save.marks
