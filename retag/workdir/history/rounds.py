"""Which steps were rounds of the review's guide, and which tags those have settled."""

import json
from collections.abc import Iterable
from pathlib import Path

from retag.workdir.history.database import open_history, read_rows
from retag.workdir.history.steps import Naming


def note_round(work_root: Path, step: int, features: str, settled: Iterable[str]) -> None:
    """Note that a step was a round on the photos with this fingerprint of their features."""
    noted = json.dumps([features, sorted(settled)])
    with open_history(work_root) as database:
        database.execute("UPDATE steps SET round = ? WHERE number = ?", (noted, step))


def read_rounds(work_root: Path, features: str, basis: int) -> dict[int, list[str]]:
    """Return the tags that each standing round has settled. Other photos begin afresh."""
    query = """
        SELECT number, basis, json_extract(round, '$[1]') FROM steps
        WHERE json_extract(round, '$[0]') = ? AND NOT undone ORDER BY number
    """
    naming = Naming(work_root, basis)
    return {
        step: [name for tag in json.loads(tags) if (name := naming.name(tag, given_at))]
        for step, given_at, tags in read_rows(work_root, query, features)
    }
