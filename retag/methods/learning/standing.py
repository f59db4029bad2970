"""What each tag was taken for, and why it is suggested or left alone."""

from dataclasses import dataclass

import numpy as np

LEARNED = ("name and examples", "name", "examples", "answers")
"""The reasons of a subject that is suggested: what it was learned from."""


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
    kinds: np.ndarray,
    grounds: np.ndarray,
    skills: np.ndarray,
    findings: list[tuple[np.ndarray | bool, str, str]],
) -> Standing:
    """Each finding is a condition, a kind and a reason. The first that holds for a tag counts.

    Where none does, the tag keeps the kind that it was known by.
    """
    holds = [np.broadcast_to(condition, kinds.shape) for condition, _, _ in findings]
    known_by = np.where(grounds == "name", "spelling", grounds)
    found = np.select(holds, [kind for _, kind, _ in findings], kinds)
    return Standing(found, np.select(holds, [why for *_, why in findings], known_by), skills)
