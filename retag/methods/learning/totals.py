"""What is summed over a library's pictures, kept so that new pictures are measured the same way."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np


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
