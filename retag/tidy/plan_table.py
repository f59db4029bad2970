"""The plan as a table that the owner edits in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from retag.errors import RetagError, UsageError
from retag.sources.tables.rows import escape, read_numbered_rows
from retag.sync.privacy import Privacy
from retag.sync.programs import read_privacy
from retag.tidy.changes import ACTIONS, Change
from retag.tidy.proposals import Proposal
from retag.workdir.outputs import write_output
from retag.workdir.work import Work

READ = ["keyword", "action", "into"]
COLUMNS = [*READ, "uses", "kind", "reason"]


def write_plan(work: Work, path: Path, proposals: Iterable[Proposal]) -> None:
    """Write a CSV file in which no cell is a formula. A byte order mark tells Excel it is UTF-8."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise UsageError(f"the plan is written as CSV; name it {path.with_suffix('.csv')}")
    table, proposals = io.StringIO(), _public(proposals, read_privacy(work))
    rows = ([escape(str(getattr(row, column))) for column in COLUMNS] for row in proposals)
    csv.writer(table).writerows([COLUMNS, *rows])
    write_output(work.root, path, table.getvalue().encode("utf-8-sig"))


def _public(proposals: Iterable[Proposal], privacy: Privacy) -> Iterator[Proposal]:
    """Yield the proposals for public keywords, with no word of a private one."""
    for proposal in proposals:
        path, into = proposal.keyword.split("|"), proposal.into.split("|")
        if privacy.hides(into + path[-1:] if proposal.action == "move" else into):
            proposal = proposal._replace(action="keep", into="", reason="")
        if not privacy.hides(path):
            yield proposal._replace(reason="") if privacy.is_named_in(proposal.reason) else proposal


def read_plan(path: Path) -> list[Change]:
    """Return the changes of a plan, each with its line. Columns are found by their headings."""
    rows = read_numbered_rows(path)
    headed = (at for at, (_, row) in enumerate(rows) if {"keyword", "action"} <= {*_headings(row)})
    if (start := next(headed, None)) is not None:
        headings, rows = _headings(rows[start][1]), rows[start + 1 :]
    elif rows and any(cell.lower() in ACTIONS for cell in rows[0][1][1:2]):
        headings = READ
    else:
        raise RetagError(f"{path} is no plan: it needs the columns {', '.join(READ)}")
    if repeated := [name for name in READ if headings.count(name) > 1]:
        raise RetagError(f"{path} has more than one column named {repeated[0]}")
    return [
        _change(row, headings, f"{path}, line {line}")
        for line, row in rows
        if _headings(row) != headings
    ]


def _headings(row: list[str]) -> list[str]:
    return [cell.lower() for cell in row]


def _change(row: list[str], headings: list[str], origin: str) -> Change:
    cells = dict(zip(headings, row, strict=False))
    keyword, action, into = (cells.get(name, "") for name in READ)
    change = Change(keyword, action or ("" if into else "keep"), into, origin)
    # Beside a reason, a stray cell is a note. Beside a name, it may be the rest of that name.
    if len(row) > len(headings) and headings[-1] in READ:
        raise change.error("there are more cells than headings; put a name with a comma in quotes")
    return change
