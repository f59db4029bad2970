"""The keywords that an export is to leave on each photo."""

from retag.errors import UsageError
from retag.pipeline.table import Row

CHANGES = ("reviewed", "sure", "additions", "all")
SURE = 0.9
"""The probability from which an addition is written by default, with no review."""


def check_changes(changes: str) -> None:
    if changes not in CHANGES:
        raise UsageError(f"changes must be one of {', '.join(CHANGES)}, not {changes}")


def is_exported(row: Row, changes: str, calibrated: bool) -> bool:
    """Whether a row's addition or removal is made under a choice of `changes`.

    `calibrated` says that confidences are probabilities. Any other counts as unsure.
    """
    if row.reviewed or changes == "all":
        return True
    is_sure = calibrated and round(row.confidence or 0, 3) >= SURE
    return row.action != "remove" and (changes == "additions" or (changes == "sure" and is_sure))
