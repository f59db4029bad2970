"""What each tag was taken for, and why it is suggested or left alone."""

from dataclasses import dataclass

import numpy as np

LEARNED = ("name and examples", "name", "examples", "answers")
"""The reasons of a subject that is suggested: what it was learned from."""
Finding = tuple[np.ndarray, str, str]
"""The tags for which it holds, their kind, and the reason."""


@dataclass(frozen=True)
class Standing:
    """An entry for each tag."""

    kinds: np.ndarray
    reasons: np.ndarray
    """One of `LEARNED`; for a subject `few`, `unseen` or `disagrees`; and for another kind
    how that is known: `owner`, `branch`, `fields`, `spelling`, `guess`, `occasion` or `faces`."""
    skills: np.ndarray
    """The held-out AUC on the owner's examples, or NaN."""

    @property
    def learned(self) -> np.ndarray:
        return np.isin(self.reasons, LEARNED)

    @property
    def teachable(self) -> np.ndarray:
        """Whether answers that confirm it make it a subject that is suggested."""
        vague = (self.kinds == "other") & (self.reasons != "owner") | (self.reasons == "guess")
        return (self.kinds == "subject") | vague


def stand(
    kinds: np.ndarray, grounds: np.ndarray, findings: list[Finding]
) -> tuple[np.ndarray, np.ndarray]:
    """Each tag's kind and reason: by the first finding that holds, else as it was known."""
    holds, found, reasons = map(list, zip(*findings, strict=True))
    known_by = np.where(grounds == "name", "spelling", grounds)
    return np.select(holds, found, kinds), np.select(holds, reasons, known_by)
