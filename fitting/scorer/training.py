"""From cases to the scorer's networks, one for each fold and one for all of them. Needs torch."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from fitting.scorer.cases import Case
from retag.methods.learning.network import FARTHEST, Network, Scorer, Table
from retag.methods.learning.rounds import Outside, reason
from retag.methods.learning.totals import Totals

log = logging.getLogger("retag")

CELLS_OF_A_CASE = 300
"""About so many pairs of a photo and a tag are sampled from each case, for each network."""


@dataclass(frozen=True)
class Schedule:
    widths: tuple[int, int] = (64, 32)
    steps: int = 5000
    batch: int = 1024
    rate: float = 0.01
    decay: float = 0.2
    noise: float = 0.3
    """Added to what is measured of a whole tag or library, in standard deviations. There are few
    collections, and the networks must not come to know them by those measurements."""


class Sample(NamedTuple):
    inputs: np.ndarray
    truth: np.ndarray
    weights: np.ndarray
    folds: np.ndarray


class Fit(NamedTuple):
    scorers: list[Scorer]
    """One without each fold, and last the one that is fitted on all."""
    probabilities: list[np.ndarray]
    """Of each case, by the scorer that left it out."""


class _Forgetful(dict):
    """Holds only the last total, since a case's are never needed for new pictures."""

    def __setitem__(self, name: str, total: np.ndarray) -> None:
        self.clear()
        super().__setitem__(name, total)


def fit(cases: Sequence[Case], folds: Sequence[int], schedule: Schedule) -> Fit:
    """Takes every case through the scorer's rounds together, and fits each network in turn.

    A case goes on with the answers of the network that left its fold out. So the later networks
    learn how far the earlier ones can be trusted on a collection that is new to them.
    """
    runs = [reason(case.view, case.keywords, Outside(), Totals(_Forgetful())) for case in cases]
    tables, random = [next(run) for run in runs], np.random.default_rng(0)
    scorers: list[Scorer] = [()] * (max(folds) + 2)
    results: list[np.ndarray] = []
    while not results:
        samples = [
            _sample(table, case, fold, random)
            for table, case, fold in zip(tables, cases, folds, strict=True)
            if case.weight
        ]
        sample = Sample(*map(np.concatenate, zip(*samples, strict=True)))
        networks = _train(sample, tables[0], len(scorers), schedule, is_first=not scorers[0])
        scorers = [(*scorer, network) for scorer, network in zip(scorers, networks, strict=True)]
        for number, (run, fold) in enumerate(zip(runs, folds, strict=True)):
            try:
                tables[number] = run.send(networks[fold].log_odds(tables[number]))
            except StopIteration as finished:
                results.append(finished.value.chances)
    return Fit(scorers, results)


def _sample(table: Table, case: Case, fold: int, random: np.random.Generator) -> Sample:
    """Telling cells are drawn more often, and weigh less for it, so that nothing is biased."""
    truth, given = case.truth.take(table.cells), case.keywords.given.take(table.cells)
    guess = table.of_cells.get("visual", table.of_cells.get("opening"))
    guess = table.of_cells["smooth_probe_z"] - 4 if guess is None else guess
    doubt = np.abs(truth - 1 / (1 + np.exp(-guess.clip(-9, 9))))
    interest = np.nan_to_num(0.02 + 0.2 * truth + np.abs(truth - given) / 2 + doubt)
    chances = np.minimum(interest * case.weight * CELLS_OF_A_CASE / (interest.sum() + 1e-9), 1)
    chosen = np.flatnonzero(random.random(len(chances)) < chances)
    columns = [values[chosen] for values in table.of_cells.values()]
    columns += [values[table.cells[chosen] % table.width] for values in table.of_tags.values()]
    weights = case.weight / chances[chosen] / (np.nansum(case.truth) + 100)
    return Sample(np.column_stack(columns), truth[chosen], weights, np.full(len(chosen), fold))


def _train(
    sample: Sample, like: Table, count: int, schedule: Schedule, is_first: bool
) -> list[Network]:
    """Returns `count` networks with the least weighted log loss, each blind to the fold of its
    number. They are trained side by side, by AdamW.
    """
    torch.manual_seed(0)
    torch.set_num_threads(1)
    names = np.array([*like.of_cells, *like.of_tags])
    means = sample.inputs.mean(0, dtype=float).round(4).astype(np.float32)
    deviations = (sample.inputs.std(0, dtype=float) + 1e-3).round(4).astype(np.float32)
    inputs = torch.from_numpy(((sample.inputs - means) / deviations).clip(-FARTHEST, FARTHEST))
    noise = torch.tensor(
        np.where(np.isin(names, list(like.of_tags)), schedule.noise, 0.05), dtype=torch.float32
    )
    jitter = torch.randn(64, schedule.batch, len(names)) * noise
    # A cell is drawn by the root of its weight, and the loss makes up the rest.
    roots, steps = np.sqrt(sample.weights, dtype=float), schedule.steps // (3 if is_first else 1)
    draws = np.random.default_rng(0).choice(
        len(roots), (steps, schedule.batch), p=roots / roots.sum()
    )
    is_seen = sample.folds != np.arange(count)[:, None]
    weights = torch.tensor(roots / roots[draws].mean() * is_seen, dtype=torch.float32)
    truth = torch.from_numpy(sample.truth)

    widths = (len(names), *((16, 8) if is_first else schedule.widths), 1)
    layers = [
        (torch.randn(count, after, before + 1) / (2 * before) ** 0.5).requires_grad_()
        for before, after in pairwise(widths)
    ]
    optimiser = torch.optim.AdamW(layers, weight_decay=schedule.decay, fused=True)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimiser, schedule.rate, steps, pct_start=0.1)
    losses = torch.zeros(count)
    for step, batch in enumerate(torch.from_numpy(draws)):
        hidden = (inputs[batch] + jitter[step % len(jitter)]).T.expand(count, -1, -1)
        for depth, layer in enumerate(layers):
            hidden = hidden.relu() if depth else hidden
            hidden = torch.baddbmm(layer[..., -1:], layer[..., :-1], hidden)
        each = torch.nn.functional.binary_cross_entropy_with_logits(
            hidden[:, 0], truth[batch].expand(count, -1), reduction="none"
        )
        optimiser.zero_grad()
        (each * weights[:, batch]).mean().backward()
        optimiser.step()
        rates.step()
        if step >= steps - 200:
            losses += (each.detach() * (weights[-1, batch] - weights[:, batch])).mean(1) / 200
            losses[-1] += (each[-1].detach() * weights[-1, batch]).mean() / 200
    log.info("%d cells: loss %.4f left out, %.4f fitted", len(roots), losses[:-1].sum(), losses[-1])
    return [
        Network(names, means, deviations, *(layer[k].detach().numpy().round(4) for layer in layers))
        for k in range(count)
    ]
