"""What is summed over a library's pictures, kept so that new pictures are measured the same way."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from retag.methods.learning.network import Measurements
from retag.methods.records import under_prefix


@dataclass(frozen=True)
class Totals:
    """While a library is learned, each total is worked out and stored. Later it is looked up.

    So every measurement is written once, and the stored totals are all that was learned.
    """

    stored: dict[str, np.ndarray] = field(default_factory=dict)
    is_learning: bool = True
    prefix: str = ""

    def __call__(self, name: str, work_out: Callable[[], np.ndarray]) -> np.ndarray:
        if self.is_learning:
            self.stored[self.prefix + name] = np.asarray(work_out(), np.float32)
        return self.stored[self.prefix + name]

    def under(self, name: str) -> "Totals":
        return replace(self, prefix=f"{self.prefix}{name}.")

    def of_all(self, name: str, measurements: Measurements) -> dict[str, np.ndarray]:
        """Returns the totals that a generator yields. For new pictures it is never started."""
        if not self.is_learning:
            return under_prefix(self.stored, f"{self.prefix}{name}.")
        return {key: self(f"{name}.{key}", partial(np.asarray, sums)) for key, sums in measurements}
