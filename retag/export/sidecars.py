"""Write keyword edits to XMP sidecars, and take them back."""

import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from retag.errors import RetagError, UnreadablePhoto
from retag.export.edits import Edit, edit_lists, merged
from retag.export.journal import Journal, Write, digest
from retag.export.packets import BLANK, with_lists
from retag.keywords import xmp
from retag.keywords.reading import embedded_lists
from retag.sources.folder import FoundPhoto, find_photos, twins
from retag.system.atomic import replacing
from retag.types import Naming, Outcome

Advance = Callable[[int], object]
"""Is told how many more photos are done."""

_BATCH = 256  # sidecars to a commit of the journal


class _Draft(NamedTuple):
    name: str
    old: bytes | None
    new: bytes
    change: Edit


class SidecarWriter:
    """Writes beside the photos in `root`, or into a like tree under `folder`."""

    def __init__(
        self, root: Path, journal: Journal, folder: Path | None = None, naming: Naming = "full"
    ) -> None:
        self._root, self._journal, self._folder, self._naming = root, journal, folder, naming
        self._key = str(folder or "")
        self._left_beside, self._left = journal.left(""), journal.left(self._key)

    def write(
        self,
        read: Sequence[FoundPhoto],
        edits: Mapping[str, Edit],
        dry_run: bool,
        advance: Advance,
    ) -> Outcome:
        """Apply the edits, which are given by photo name. `read` is what the last run saw."""
        outcome = Outcome()
        drafts = self._drafts({photo.name: photo for photo in read}, edits, outcome, advance)
        while batch := list(islice(drafts, _BATCH)):
            if not dry_run:
                self._journal.record(Write(self._key, d.name, d.old, digest(d.new)) for d in batch)
            for draft in batch:
                with outcome.attempt(draft.name):
                    if not dry_run:
                        _save((self._folder or self._root) / draft.name, draft.new)
                    outcome.changed[draft.name] = str(draft.change) or "confirmed"
        return outcome

    def _drafts(
        self,
        read: dict[str, FoundPhoto],
        edits: Mapping[str, Edit],
        outcome: Outcome,
        advance: Advance,
    ) -> Iterator[_Draft]:
        photos = find_photos(self._root)
        for name in sorted(edits.keys() - {photo.name for photo in photos}):
            outcome.refused[name] = "the photo is not there"
        for name, sharers in self._targets(photos).items():
            edited = [photo for photo in sharers if photo.name in edits]
            if not edited:
                continue
            with outcome.attempt(name):
                if draft := self._draft(name, sharers, merged(edits[p.name] for p in edited)):
                    for photo in edited:
                        self._check_unchanged(read[photo.name], photo)
                    yield draft
            advance(len(edited))

    def _targets(self, photos: list[FoundPhoto]) -> dict[str, list[FoundPhoto]]:
        """The photos of each sidecar. Only a RAW and its JPEG may share an `a.xmp`."""
        sharers = defaultdict(list)
        for photo, picture in zip(photos, twins([photo.name for photo in photos]), strict=True):
            stem = photo.name.rpartition(".")[0] if self._naming == "short" else photo.name
            existing = None if self._folder else photo.sidecar
            sharers[existing or f"{stem}.xmp"].append((photo, picture))
        targets = {}
        for name, group in sharers.items():
            if len({picture for _, picture in group}) == 1:
                targets[name] = [photo for photo, _ in group]
            else:
                targets |= {f"{photo.name}.xmp": [photo] for photo, _ in group}
        return targets

    def _draft(self, name: str, sharers: list[FoundPhoto], edit: Edit) -> _Draft | None:
        path = (self._folder or self._root) / name
        old = _content(path)
        origin = next((self._root / photo.sidecar for photo in sharers if photo.sidecar), None)
        # A copy in another folder is made afresh, unless someone else has been at it.
        in_place = old is not None and not (self._folder and digest(old) == self._left.get(name))
        base = (old if in_place else origin and _content(origin)) or BLANK
        lists = xmp.keyword_lists(xmp.parse(base, "it")) or self._embedded(sharers)
        new_lists, change = edit_lists(lists, edit)
        if new_lists == lists and (in_place or old is None):
            return None
        if old is not None and not os.access(path, os.W_OK):
            raise UnreadablePhoto("it is read-only")
        new = with_lists(base, new_lists, "it")
        return None if new == old else _Draft(name, old, new, change)

    def _embedded(self, sharers: list[FoundPhoto]) -> xmp.Lists:
        """The keywords inside the photos, which a sidecar will hide."""
        lists: xmp.Lists = {}
        for photo in sharers:
            for kind, texts in embedded_lists(self._root / photo.name).items():
                lists[kind] = list(dict.fromkeys(lists.get(kind, []) + texts))
        return lists

    def _check_unchanged(self, then: FoundPhoto, now: FoundPhoto) -> None:
        """What retag itself has written or undone since is no change."""
        if now.stamp != then.stamp:
            raise UnreadablePhoto("its photo has changed since it was read")
        sidecar = now.sidecar or then.sidecar
        if now == then or not sidecar:
            return
        if digest(_content(self._root / sidecar)) != self._left_beside.get(sidecar):
            raise UnreadablePhoto("it has changed since it was read")


def undo_sidecars(root: Path, journal: Journal, dry_run: bool) -> Outcome:
    """Put back what the last export replaced, except where a file has changed since."""
    outcome = Outcome()
    write = None
    for write in journal.last_export():
        folder = Path(write.folder) if write.folder else root
        if not write.folder and not root.is_dir():
            raise RetagError(f"the collection is not at {root}")
        path = folder / write.name
        with suppress(UnreadablePhoto):  # then it is not what the export left
            if (now := digest(_content(path))) == write.new_digest:
                if not dry_run:
                    _restore(path, write.old, folder)
                outcome.changed[write.name] = "deleted" if write.old is None else "restored"
            if now in (write.new_digest, digest(write.old)):
                continue
        outcome.refused[write.name] = "it has changed since it was written"
    if write is None:
        raise RetagError("there is no export to undo")
    if not dry_run:
        journal.mark_undone()
    return outcome


def _restore(path: Path, content: bytes | None, top: Path) -> None:
    if content is not None:
        _save(path, content)
        return
    path.unlink()
    with suppress(OSError):  # the first folder that is not empty ends it
        for folder in path.relative_to(top).parents[:-1]:
            (top / folder).rmdir()


def _content(path: Path) -> bytes | None:
    return xmp.read_sidecar(path) if os.path.lexists(path) else None


def _save(path: Path, content: bytes) -> None:
    path = path.resolve()  # a link stays a link
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
