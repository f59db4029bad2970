"""Fits the confidence of suggested places and events by hiding them, and measures it likewise."""

from collections import Counter
from dataclasses import replace

import numpy as np
from scipy import sparse

from fitting.kinds.examples import UNCLEAR, Example
from fitting.kinds.regression import fit_odds, stacked
from retag.settings import SURE
from retag.tags.filling import FILLED, fill, measure_candidates
from retag.tags.filling.geography import Geography
from retag.tags.fitted import Measurements, fitted_weights
from retag.tags.kinds import find_kinds
from retag.tags.library import Library

HIDDEN = (0.15, 0.5, 0.75)
"""The shares that are hidden for the fit: once of single keywords, and once of whole photos'."""
ROUNDS, PLANTED = 5, 10
ANOTHER_TRIP = 30 * 24 * 3600
"""A place is planted this many seconds or more from its own photos."""


def fit_filling(examples: list[Example], weights: list[dict], rng: np.random.Generator) -> None:
    """Set the product's weights, and print each library's figures by weights that have not seen it.

    `weights` has those of the classifier of kinds, for each library.
    """
    cases, shipped = (
        [_hide_and_measure(example, rng) for example in examples],
        fitted_weights()["kinds"],
    )
    print(
        "\n| Library | Hidden | Recovered | Right | Sure | Right | Planted flagged | True flagged |"
    )
    total = Counter[str]()
    for example, fitted_weights()["kinds"], left_out in zip(examples, weights, cases, strict=True):
        fitted_weights()["filling"] = _fit([case for case in cases if case is not left_out])
        _print_row(example.source, count := count_outcomes(example, np.random.default_rng(0)))
        total += count
    _print_row("all", total)
    fitted_weights().update(kinds=shipped, filling=_fit(cases))


def count_outcomes(example: Example, rng: np.random.Generator) -> Counter[str]:
    """Hide half of the places and events, and plant places on photos of other trips."""
    library, count = example.library, Counter[str]()
    truth, places = library.given.toarray() > 0, np.flatnonzero(example.labels == "place")
    for _ in range(ROUNDS):
        hidden = truth & np.isin(example.labels, FILLED) & (rng.random(truth.shape) < 0.5)
        suggested = (
            _filled(library, truth & ~hidden) * ~(truth & ~hidden) * (example.labels != UNCLEAR)
        )
        for name, cells in (("added", suggested > 0.5), ("sure", suggested >= SURE)):
            count.update({name: cells.sum(), f"{name} right": (cells & hidden).sum()})
        planted = _plant(truth, places, library.occasions.times, rng)
        values = _filled(library, truth | planted)
        flags = (values > 0) & (values < 0.5)
        count.update(hidden=hidden.sum(), planted=planted.sum(), found=(flags & planted).sum())
        count.update(true=truth[:, places].sum(), alarms=(flags & truth).sum())
    return count


def _print_row(name: str, count: Counter[str]) -> None:
    def share(part: str, whole: str) -> str:
        return f"{count[part] / max(count[whole], 1):.3f}"

    print(
        f"| {name} | {count['hidden']} | {share('added right', 'hidden')} "
        f"| {share('added right', 'added')} | {count['sure']} | {share('sure right', 'sure')} "
        f"| {count['found']} of {count['planted']} | {count['alarms']} of {count['true']} |"
    )


def _filled(library: Library, given: np.ndarray) -> np.ndarray:
    library = replace(library, given=sparse.csc_array(given, dtype=np.float32))
    return fill(library, find_kinds(library)).toarray()


def _hide_and_measure(example: Example, rng: np.random.Generator) -> Measurements:
    truth, is_filled, parts = (
        example.library.given.toarray() > 0,
        np.isin(example.labels, FILLED),
        [],
    )
    for share in HIDDEN:
        singly = is_filled & (rng.random(truth.shape) < share)
        for hidden in (singly, rng.random((len(truth), 1)) < share):
            given = sparse.csc_array(truth & ~hidden, dtype=np.float32)
            kinds = find_kinds(library := replace(example.library, given=given))
            candidates = measure_candidates(library, kinds, Geography(library, kinds))
            parts += [
                m | {"right": truth[rows, tag]} for tag, rows, m in candidates if is_filled[tag]
            ]
    found = stacked(parts)
    return found | {"weight": np.full(len(found["right"]), min(0.5, 2000 / len(found["right"])))}


def _fit(cases: list[Measurements]) -> dict:
    measured = stacked(cases)
    right, weights = measured.pop("right"), measured.pop("weight")
    return fit_odds(measured, right, weights)


def _plant(
    truth: np.ndarray, places: np.ndarray, times: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return copies of places, on photos that share no trip and no usual place with them."""
    planted, (rows, columns) = np.zeros_like(truth), truth[:, places].nonzero()
    for _ in range(100 * PLANTED):
        tag, row = places[rng.choice(columns)], rng.choice(rows)
        usual = places[truth[truth[:, tag]][:, places].mean(0) > 0.5]
        narrow = usual[truth[:, usual].mean(0) < 0.6]
        apart = np.nanmin(abs(times[truth[:, tag]] - times[row]), initial=np.inf) > ANOTHER_TRIP
        planted[row, tag] |= apart and not truth[row, narrow].any()
        if planted.sum() == PLANTED:
            break
    return planted
