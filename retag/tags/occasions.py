"""Photos come in occasions: a day out, or a trip of several days."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from retag.tags.places.sphere import to_points

HOUR = 3600.0
PAUSE, NIGHT, LONGEST = 36 * HOUR, 6 * HOUR, 21 * 24 * HOUR
"""An occasion ends at a pause. One that lasts too long for a trip is cut at its nights."""


@dataclass(frozen=True)
class Occasions:
    """An entry for each of the n pictures. One with no time is a day and an occasion by itself."""

    of: np.ndarray
    """Its occasion's number."""
    days: np.ndarray
    """The number of its day, which ends at a night's pause."""
    points: np.ndarray
    """n×3: its place on the unit sphere, or NaN."""
    times: np.ndarray
    """Its capture time in seconds, or NaN."""

    @property
    def are_known(self) -> bool:
        """Whether any picture has a time or a position."""
        return bool(np.isfinite(self.times).any() or np.isfinite(self.points).any())

    def around(self, rows: np.ndarray) -> np.ndarray:
        """Return all pictures of the occasions of `rows`, in the order of time."""
        return self._members[np.unique(self.of[rows])].data

    @cached_property
    def _members(self) -> sparse.csr_array:
        order = np.argsort(self.times, kind="stable")
        return sparse.csr_array((order, (self.of[order], np.arange(len(order)))))


def find_occasions(times: np.ndarray, positions: np.ndarray) -> Occasions:
    """Group n pictures by their capture times in seconds. `positions` are n×2 degrees."""
    order = np.argsort(times, kind="stable")
    gaps = np.nan_to_num(np.diff(times[order], prepend=-np.inf), nan=np.inf)
    runs = np.cumsum(gaps > PAUSE) - 1
    too_long = np.bincount(runs, np.where(gaps > PAUSE, 0, gaps))[runs] > LONGEST
    of, days = np.empty((2, len(times)), int)
    of[order] = np.cumsum(gaps > np.where(too_long, NIGHT, PAUSE)) - 1
    days[order] = np.cumsum(gaps > NIGHT) - 1
    return Occasions(of, days, to_points(positions), times)
