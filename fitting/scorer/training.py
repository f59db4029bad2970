"""From cases to the scorer's networks, one for each fold and one for all of them. Needs torch."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    widths: tuple[int, int] = (48, 24)
    members: int = 3
    steps: int = 4500
    batch: int = 1024
    rate: float = 0.01
    decay: float = 0.2
    cell_noise: float = 0.05
    tag_noise: float = 0.3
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
    small = replace(schedule, widths=(16, 8), members=1)  # the first network reads every cell
    while not results:
        samples = [
            _sample(table, case, fold, random)
            for table, case, fold in zip(tables, cases, folds, strict=True)
            if case.weight
        ]
        sample = Sample(*map(np.concatenate, zip(*samples, strict=True)))
        log.info("Fitting network %d on %d cells.", len(scorers[0]) + 1, len(sample.truth))
        networks = _train(sample, tables[0], len(scorers), schedule if scorers[0] else small)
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


def _train(sample: Sample, like: Table, count: int, schedule: Schedule) -> list[Network]:
    """Returns `count` networks with the least weighted log loss, each blind to the fold of its
    number. All their perceptrons are trained side by side, by AdamW.
    """
    torch.manual_seed(0)
    torch.set_num_threads(1)
    names = np.array([*like.of_cells, *like.of_tags])
    means = sample.inputs.mean(0, dtype=float).round(4).astype(np.float32)
    deviations = (sample.inputs.std(0, dtype=float) + 1e-3).round(4).astype(np.float32)
    inputs = torch.from_numpy(((sample.inputs - means) / deviations).clip(-FARTHEST, FARTHEST))
    noise = np.where(np.isin(names, list(like.of_tags)), schedule.tag_noise, schedule.cell_noise)
    jitter = torch.randn(64, schedule.batch, len(names)) * torch.tensor(noise, dtype=torch.float32)
    # A cell is drawn by the root of its weight, and the loss makes up the rest.
    roots, shape = np.sqrt(sample.weights, dtype=float), (schedule.steps, schedule.batch)
    draws = np.random.default_rng(0).choice(len(roots), shape, p=roots / roots.sum())
    is_seen = sample.folds[:, None] != np.arange(count).repeat(schedule.members)
    weights = torch.from_numpy(np.float32(roots / roots[draws].mean())[:, None] * is_seen)
    truth = torch.from_numpy(sample.truth)

    layers = [
        (torch.randn(count * schedule.members, after, before + 1) / (2 * before) ** 0.5)
        for before, after in pairwise((len(names), *schedule.widths, 1))
    ]
    first, second, last = (layer.requires_grad_() for layer in layers)
    optimiser = torch.optim.AdamW(layers, weight_decay=schedule.decay, fused=True)
    rates = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, schedule.rate, schedule.steps, pct_start=0.1
    )
    for step, batch in enumerate(torch.from_numpy(draws)):
        hidden = first[..., :-1].flatten(0, 1) @ (inputs[batch] + jitter[step % len(jitter)]).T
        hidden = hidden.view(len(first), -1, len(batch)) + first[..., -1:]
        for layer in (second, last):
            hidden = torch.baddbmm(layer[..., -1:], layer[..., :-1], hidden.relu_())
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            hidden[:, 0], truth[batch].expand(len(first), -1), weights[batch].T
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        rates.step()
    fitted = (np.split(layer.detach().numpy().round(4), count) for layer in layers)
    return [Network(names, means, deviations, *arrays) for arrays in zip(*fitted, strict=True)]
