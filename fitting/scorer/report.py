"""How well the scorers do on the collections that they left out, with every suggestion applied."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from fitting.scorer.cases import Case
from retag.settings import SURE

OWNERS = ("truth", "slips", "backlog", "sparse")


def report(
    cases: Sequence[Case], probabilities: Sequence[np.ndarray], confidence: float
) -> Iterator[str]:
    """Yields a line for each collection, and then the means."""
    left: dict[str, dict[str, float]] = defaultdict(dict)
    for case, chances in zip(cases, probabilities, strict=True):
        if case.name:
            collection, table = case.name.split()
            if table == "owner":
                yield f"{collection:16} {_library(case, chances, confidence)}"
            else:
                left[collection][table] = _errors_left(case, chances, confidence)
    for collection, shares in left.items():
        tables = [*OWNERS, *sorted(shares.keys() - set(OWNERS))]
        yield f"{collection:16} " + "  ".join(f"{t} {shares[t]:.2f}" for t in tables if t in shares)
    for table in OWNERS:
        if measured := [shares[table] for shares in left.values() if table in shares]:
            yield f"Mean of {table}: {np.mean(measured):.3f}"


def _errors_left(case: Case, chances: np.ndarray, confidence: float) -> float:
    """Returns a share of the errors before; for a faultless owner, the changes in 100 tags."""
    given, truth = case.keywords.given > 0, case.truth > 0
    repaired = np.where(given, chances >= 1 - confidence, chances > confidence)
    return (repaired != truth).sum() / ((given != truth).sum() or truth.sum() / 100)


def _library(case: Case, chances: np.ndarray, confidence: float) -> str:
    """Counts only the pairs that the owner left out, and that are plainly true or false."""
    is_open = (case.keywords.given == 0) & np.isin(case.truth, (0, 1))
    truth, chances = case.truth[is_open], chances[is_open]
    added, sure = truth[chances > confidence], truth[chances >= SURE]
    return (
        f"found {added.sum():.0f} of {truth.sum():.0f}, right {added.sum():.0f} of {len(added)}, "
        f"sure and right {sure.sum():.0f} of {len(sure)}"
    )
