"""Each export, file by file, with what is needed to take it back.

A save is noted as planned before its file is touched, and as written after. Where a command was cut
off between the two, the file shows which it is.
"""

import hashlib
import json
import os
import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Literal, NamedTuple

from retag.sync.files.formats.splices import Splice
from retag.sync.files.targets import Original
from retag.sync.ledger import Action, keyword_from_json
from retag.sync.merge import Step
from retag.workdir.history.database import read_rows, transaction

ExportState = Literal["running", "failed", "done", "undoing", "undone"]
SaveState = Literal["planned", "written", "undone"]


class Export(NamedTuple):
    id: int
    folder: str
    """Where the sidecars went; empty for beside the photos, which may be moved as a whole."""
    request: str
    """The kind of export, a colon, and a fingerprint of what it was to write."""
    state: ExportState


class Save(NamedTuple):
    """One change to one file."""

    photo: int | None
    """Release 0.1 did not note whose an `a.xmp` was."""
    slot: str
    name: str
    """The file's name at the time."""
    old: bytes | None
    """A sidecar's bytes or a photo's keyword fields, as they were; None for a new sidecar."""
    old_digest: str
    new_digest: str
    marks: str
    """The digest of retag's new marks, by which the save is known after the file was edited."""
    reverse: list[Step] | None
    """How to take it back from a file that was edited since. Release 0.1 did not note that."""
    original: Original | None
    """Releases before 0.4 did not note it."""


def digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


class Journal:
    def __init__(self, work_root: Path) -> None:
        self.root, self._rows = work_root, partial(read_rows, work_root)

    def versions(self) -> defaultdict[int, set[str]]:
        """Return, for each photo's id, the digests of all that retag has written or replaced."""
        known = defaultdict(set)
        for photo, *digests in self._rows("SELECT photo, old_digest, new_digest FROM saves"):
            known[photo].update(digests)
        return known

    def with_new_sidecars(self) -> set[int]:
        """Return the ids of the photos for which retag has made a sidecar."""
        query = "SELECT photo FROM saves WHERE old_digest = '' AND state = 'written'"
        return {photo for (photo,) in self._rows(query)}

    def embedded(self) -> set[int]:
        """Return the ids of the photos into which retag has written."""
        return {photo for (photo,) in self._rows("SELECT photo FROM saves WHERE slot = 'inside'")}

    def export_for(self, folder: str, request: str) -> Export:
        """Return the last export if this request only completes it, or else a new one."""
        for last in self._exports("ORDER BY id DESC LIMIT 1"):
            is_same_kind = last.request.split(":")[0] == request.split(":")[0]
            was_cut_off = last.state == "running" and is_same_kind
            has_failed = last.state == "failed" and last.request == request
            if last.folder == folder and (was_cut_off or has_failed):
                return Export(last.id, folder, request, "running")
        return Export(0, folder, request, "running")

    def last(self) -> Export | None:
        """Return the latest export that has left a change on the disk, or is half undone."""
        standing = "SELECT 1 FROM saves WHERE export = exports.id AND state != 'undone'"
        condition = f"state = 'undoing' OR state != 'undone' AND EXISTS ({standing})"
        return next(iter(self._exports(f"WHERE {condition} ORDER BY id DESC LIMIT 1")), None)

    def with_planned_saves(self) -> list[Export]:
        return self._exports("WHERE id IN (SELECT export FROM saves WHERE state = 'planned')")

    def saves(self, export: Export, state: SaveState) -> dict[int, Save]:
        """Return an export's saves in this state, by number, the oldest first."""
        query = "SELECT * FROM saves WHERE export = ? AND state = ? ORDER BY id"
        return {row[0]: _decoded(*row[3:]) for row in self._rows(query, export.id, state)}

    def set_state(self, export: Export, state: ExportState) -> None:
        with transaction(self.root) as connection:
            connection.execute("UPDATE exports SET state = ? WHERE id = ?", (state, export.id))

    def _exports(self, clause: str) -> list[Export]:
        rows = self._rows(f"SELECT * FROM exports {clause}")
        return [Export(number, os.fsdecode(folder), *rest) for number, folder, *rest in rows]


def begin(connection: Connection, export: Export) -> Export:
    """Note an export as running, and return it with its id. A new one is given with the id 0."""
    row = export.id or None, os.fsencode(export.folder), export.request, export.state
    number = connection.execute("REPLACE INTO exports VALUES (?, ?, ?, ?)", row).lastrowid
    return export._replace(id=number or export.id)


def plan(connection: Connection, export: Export, save: Save) -> int:
    """Note a save that is about to be made, and return its number."""
    packed = None if save.old is None else zlib.compress(save.old)
    row = export.id, *save[:3], packed, *save[4:7], json.dumps(save.reverse)
    original = json.dumps(save.original, default=lambda data: data.decode("latin-1"))
    insert = "INSERT INTO saves VALUES (NULL, ?, 'planned', ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    return connection.execute(insert, (*row, zlib.compress(original.encode()))).lastrowid or 0


def settle(connection: Connection, numbers: Iterable[int], state: SaveState | None) -> None:
    """Give saves their new state. With None, they never took place."""
    change = f"UPDATE saves SET state = '{state}'" if state else "DELETE FROM saves"
    connection.executemany(f"{change} WHERE id = ?", ((number,) for number in numbers))


def _decoded(photo: int, slot: str, name: str, packed: bytes | None, *rest: Any) -> Save:
    old_digest, new_digest, marks, reverse, original = rest
    steps = reverse and [
        Step(keyword_from_json(keyword), action and Action(action), removes)
        for keyword, action, removes in json.loads(reverse)
    ]
    if original:
        *head, stored = json.loads(zlib.decompress(original))
        splices = [Splice(start, stop, new.encode("latin-1")) for start, stop, new in stored]
        original = Original._make([*head, splices])
    old = packed and zlib.decompress(packed)
    return Save(photo, slot, name, old, old_digest, new_digest, marks, steps, original)
