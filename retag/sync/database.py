"""The journal's and the ledger's way into the work folder's database."""

from pathlib import Path

from retag.workdir.history.database import open_history, read_rows

connect = open_history


def exists(work_root: Path) -> bool:
    """Return whether the ledger or the journal has ever been saved."""
    query = "SELECT 1 FROM memory UNION ALL SELECT 1 FROM exports LIMIT 1"
    return bool(read_rows(work_root, query))
