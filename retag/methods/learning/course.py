"""All that a learner is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from retag.methods.learning.examples import Examples
from retag.methods.learning.pictures import Pictures
from retag.methods.learning.records import joined
from retag.methods.learning.standing import Standing
from retag.methods.meanings import Meanings
from retag.system.blocks import Matrix, blocks, map_ahead

TAGS_AT_ONCE = 32
R = TypeVar("R")


@dataclass(frozen=True)
class Course:
    """b bursts and m tags."""

    pictures: Pictures
    examples: Examples
    occasions: np.ndarray
    """b numbers."""
    meanings: Meanings
    jobs: int

    @property
    def batches(self) -> list[slice]:
        return blocks(len(self.meanings.kinds), TAGS_AT_ONCE)

    def learn(
        self, learn_batch: Callable[[slice], tuple[R, Standing, np.ndarray]], scratch: Matrix
    ) -> tuple[R, Standing]:
        """Join the records of all batches, and leave their t×b scores in n×m `scratch`."""
        records, standings = [], []
        learned = map_ahead(learn_batch, self.batches, self.jobs)
        for tags, (record, standing, scores) in zip(self.batches, learned, strict=True):
            scratch[:, tags] = scores.T[self.pictures.burst_of]
            records.append(record)
            standings.append(standing)
        return joined(records), joined(standings)

    def recall(self, scratch: Matrix, tags: slice) -> np.ndarray:
        return scratch[:, tags][self.pictures.firsts].T
