"""The photos of which steps speak. A step holds a photo's id, so a renaming changes one row."""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from sqlite3 import Connection

from retag.workdir.history.database import has_history, transaction


def photo_id(database: Connection, name: str, digest: str) -> int:
    """Return the id of the photo with this name and content, which gets one if it has none."""
    query = "SELECT id FROM known_photos WHERE name = ? AND digest = ?"
    if known := database.execute(query, (name, digest)).fetchone():
        return known[0]
    insert = "INSERT INTO known_photos (name, digest) VALUES (?, ?)"
    return database.execute(insert, (name, digest)).lastrowid or 0


def follow_renames(
    work_root: Path, digests: Mapping[str, str], before: Mapping[str, str] | None = None
) -> None:
    """Bring all steps up to date with the photos, given as the digest of each name.

    A step follows its photo's content to a new name, but not to a copy that was there `before`:
    that is a backup, and the photo is away. Where the content is nowhere else, the step stays with
    the name: the photo was edited, or may come back. A copy that is first seen while the photo is
    away looks like a renaming, so a step returns to a former name when its photo does.
    """
    if not has_history(work_root):
        return
    arrived = defaultdict(list)
    for name, digest in digests.items():
        if digest and (before or {}).get(name) != digest:
            arrived[digest].append(name)
    with transaction(work_root) as database:
        changes = []
        for number, photo, digest, listed in database.execute("SELECT * FROM known_photos"):
            former, now = json.loads(listed), digests.get(photo)
            if back := [at for at, name in enumerate(former) if digests.get(name) == digest]:
                changes.append((former[back[0]], digest, json.dumps(former[: back[0]]), number))
            elif now != digest and digest in arrived:
                moved_to = likeliest_copy(arrived[digest], photo)
                changes.append((moved_to, digest, json.dumps([*former, photo]), number))
            elif now and now != digest:
                changes.append((photo, now, listed, number))
        database.executemany(
            "UPDATE known_photos SET name = ?, digest = ?, former_names = ? WHERE id = ?", changes
        )


def likeliest_copy(copies: list[str], old: str) -> str:
    """Return the one of identical files that kept the `old` file name, or else its folder."""
    was = PurePosixPath(old)
    paths = map(PurePosixPath, copies)
    return str(max(paths, key=lambda path: (path.name == was.name, path.parent == was.parent)))
