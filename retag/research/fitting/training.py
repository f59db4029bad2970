"""From simulated libraries to the scorer's networks. Needs torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from retag.methods.learning.context import ContextModel
from retag.methods.learning.network import FARTHEST, Measurements, Network, Networks, Scorer
from retag.methods.learning.visual import VisualModel
from retag.research.fitting.library import Library
from retag.system.blocks import blocks, map_ahead

CELLS_OF_A_LIBRARY = 2500
"""About so many pairs of a photo and a tag are sampled from each library."""
CAUTION = 1.8
"""A checked addition that was wrong counts so many times. Few libraries were checked, and a scorer
that has not seen a library is less often right on it than on those."""


@dataclass(frozen=True)
class Schedule:
    widths: tuple[int, int] = (64, 32)
    steps: int = 14000
    """Like `widths`, of the final network for features with text. The others need less."""
    batch: int = 1024
    rate: float = 0.008
    decay: float = 0.06
    noise: float = 0.3
    """Added to what is measured of a whole tag or library, in standard deviations. There are few
    collections, and the networks must not come to know them by those measurements."""

    def smaller(self) -> "Schedule":
        first, second = (max(width * 5 // 8, 1) for width in self.widths)
        return replace(self, widths=(first, second), steps=self.steps // 2)


class Sample(NamedTuple):
    inputs: list[str]
    of_cells: np.ndarray
    """For each input, whether it differs from photo to photo."""
    table: np.ndarray
    truth: np.ndarray
    weights: np.ndarray


class Studied:
    """A library with all that can be measured before any network is fitted."""

    def __init__(self, library: Library) -> None:
        self.library, self.pictures, self.keywords = library, library.pictures(), library.keywords()
        self.visual, self.evidence = VisualModel.learn(self.pictures, library.given, library.names)
        arrays = self.evidence.arrays
        plausible = (arrays["votes"] > 0.1) | (arrays["best_text"] > 2)
        self.visual_sample = self._sample(self._visual_measurements, plausible)

    def final_sample(self, visual: Network) -> Sample:
        first = self.visual.log_odds(visual, self.evidence, jobs=1)
        model, context = ContextModel.learn(
            self.pictures, self.keywords, self.visual, self.evidence, first
        )
        return self._sample(
            lambda block: self._visual_measurements(block) | model.measure(context, block),
            first > -2.5,
        )

    def _visual_measurements(self, block: slice) -> Measurements:
        return self.visual.measure(self.evidence, block)

    def _sample(self, measure: Callable[[slice], Measurements], plausible: np.ndarray) -> Sample:
        """Return a sample of the library's cells to fit on.

        Telling cells are drawn more often, and weigh less for it, so that nothing is biased.

        The few checked cells are all taken, and weigh about as much as all true cells together.
        """
        library = self.library
        interest = library.known * np.select(
            [library.given & ~library.truth, library.given | library.truth | plausible],
            [3, 1],
            0.04,
        )
        chances = np.minimum(interest * library.weight * CELLS_OF_A_LIBRARY / interest.sum(), 1)
        weights = library.weight / np.maximum(chances, 1e-9) / (library.truth.sum() + 100)
        if library.checked is not None:
            chances[library.checked] = 1
            weights[library.checked] = library.weight / (library.checked.sum() + 300)
            weights[library.checked & ~library.truth & ~library.given] *= CAUTION
        chosen = np.random.default_rng(0).random(chances.shape) < chances
        tables = []
        for block in blocks(len(chosen), 256):
            measured, cells = measure(block), chosen[block].nonzero()
            shape = chosen[block].shape
            tables.append([np.broadcast_to(own, shape)[cells] for own in measured.values()])
        of_cells = np.array([np.ndim(own) == 2 for own in measured.values()])
        table = np.hstack(tables).T.astype(np.float32)
        return Sample(list(measured), of_cells, table, library.truth[chosen], weights[chosen])


def fit_scorer(libraries: Sequence[Studied], schedule: Schedule, jobs: int) -> Scorer:
    """Fits each pair of networks. Where a kind of library is lacking, the pair before serves.

    People's libraries teach that a consistent owner still leaves out much. That would harm a
    careful data set, so only the networks for keywords learn from them.
    """
    plain = [own for own in libraries if not own.library.names]
    named = [own for own in libraries if own.library.names]
    labelled = [own for own in named if not own.library.is_personal]
    without_text = fit_networks(plain, schedule.smaller(), jobs)
    for_labels = fit_networks(labelled, schedule, jobs) if labelled else without_text
    for_keywords = fit_networks(named, schedule, jobs) if named != labelled else for_labels
    return Scorer(for_labels, for_keywords, without_text)


def fit_networks(libraries: Sequence[Studied], schedule: Schedule, jobs: int) -> Networks:
    visual = fit_network([own.visual_sample for own in libraries], schedule.smaller())
    samples = list(map_ahead(lambda own: own.final_sample(visual), libraries, jobs))
    return Networks(visual, fit_network(samples, schedule))


def fit_network(samples: Sequence[Sample], schedule: Schedule) -> Network:
    """Returns the network that has the least weighted log loss on the samples, by AdamW."""
    import torch

    torch.manual_seed(0)
    torch.set_num_threads(1)
    table, truth, weights = (np.concatenate(own) for own in list(zip(*samples, strict=True))[2:])
    varies = np.ptp(table, axis=0) > 0
    table, names = table[:, varies], np.array(samples[0].inputs)[varies]
    means, deviations = (
        table.mean(0, dtype=float).round(4),
        (table.std(0, dtype=float) + 1e-3).round(4),
    )
    inputs = torch.tensor(
        ((table - means) / deviations).clip(-FARTHEST, FARTHEST), dtype=torch.float32
    )
    targets, noise = (
        torch.tensor(truth, dtype=torch.float32),
        torch.tensor(schedule.noise * ~samples[0].of_cells[varies], dtype=torch.float32),
    )
    # A cell is drawn by the root of its weight, and the loss makes up the rest.
    roots = np.sqrt(weights)
    draws = np.random.default_rng(0).choice(
        len(roots), (schedule.steps, schedule.batch), p=roots / roots.sum()
    )
    rest = torch.tensor(roots / roots[draws].mean(), dtype=torch.float32)

    widths = (inputs.shape[1], *schedule.widths, 1)
    first, second, last = layers = [torch.nn.Linear(*pair) for pair in pairwise(widths)]
    model = torch.nn.Sequential(first, torch.nn.ReLU(), second, torch.nn.ReLU(), last)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=schedule.decay, fused=True)
    rates = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, schedule.rate, total_steps=schedule.steps, pct_start=0.1
    )
    jitter = torch.randn(64, schedule.batch, len(noise)) * noise
    for step, batch in enumerate(torch.tensor(draws)):
        log_odds = model(inputs[batch] + jitter[step % len(jitter)])[:, 0]
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            log_odds, targets[batch], rest[batch]
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        rates.step()
    matrices = (torch.column_stack([own.weight, own.bias]).detach().numpy() for own in layers)
    return Network(names, means.astype(np.float32), deviations.astype(np.float32), *matrices)
