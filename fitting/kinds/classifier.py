"""Fits the classifier of kinds, and measures it on the sources that it has not seen."""

from collections import Counter
from dataclasses import replace

import numpy as np

from fitting.kinds.examples import LABELS, UNCLEAR, Example
from fitting.kinds.regression import fit_classes, stacked
from fitting.kinds.simulated import SOURCE
from retag.tags.fitted import fitted_weights
from retag.tags.kinds import Measured, classify, measure
from retag.tags.kinds.names import CLASSES

FOLDS = 5
MOST_WEIGHT = {"library": 400, "list": 150, "collection": 60, SOURCE: 1000}
"""No source counts for more keywords than this."""


def sort_of(source: str) -> str:
    sorts = dict.fromkeys(LABELS["libraries"], "library") | dict.fromkeys(LABELS["lists"], "list")
    return SOURCE if source == SOURCE else sorts.get(source, "collection")


def fit_kinds(examples: list[Example], with_text: bool) -> tuple[list[np.ndarray], list[dict]]:
    """Set the product's weights. Return each example's kinds when it was left out, and the weights
    by which those were found.
    """
    if not with_text:
        examples = [e._replace(library=replace(e.library, read=None)) for e in examples]
    findings = [measure(example.library) for example in examples]
    sources = sorted(
        {example.source for example in examples} - {SOURCE}, key=lambda s: (sort_of(s), s)
    )
    folds = [sources.index(e.source) % FOLDS if e.source != SOURCE else None for e in examples]
    model, pairs = findings[0].model, list(zip(examples, findings, folds, strict=True))
    by_fold = [_fit([pair[:2] for pair in pairs if pair[2] != fold]) for fold in range(FOLDS + 1)]
    found, weights = [], [by_fold[FOLDS if fold is None else fold] for fold in folds]
    for (example, measured, _), fitted_weights()[model] in zip(pairs, weights, strict=True):
        kinds = classify(example.library, measured)
        found.append(np.where(kinds.particular, "place", kinds.kinds))
    fitted_weights()[model] = by_fold[FOLDS]
    return found, weights


def report(examples: list[Example], found: list[np.ndarray], sort: str) -> None:
    """Print precision and recall. A landmark counts as a place, since neither spreads by looks."""
    pairs = Counter(
        ("place" if "landmark" in label else label, kind)
        for example, kinds in zip(examples, found, strict=True)
        for label, kind in zip(example.labels.tolist(), kinds.tolist(), strict=True)
        if sort_of(example.source) == sort and label != UNCLEAR
    )
    wrong = sum(count for (label, kind), count in pairs.items() if label != kind)
    print(f"\n{sort}: {wrong} of {pairs.total()} wrong\n| Kind | Keywords | Precision | Recall |")
    for kind in CLASSES:
        true, said = (sum(n for pair, n in pairs.items() if pair[side] == kind) for side in (0, 1))
        if true:
            right = pairs[kind, kind]
            print(f"| {kind} | {true} | {right / max(said, 1):.2f} | {right / true:.2f} |")


def _fit(pairs: list[tuple[Example, Measured]]) -> dict:
    sizes = Counter(example.source for example, _ in pairs for _ in example.labels)
    sources = [example.source for example, _ in pairs for _ in example.labels]
    weights = np.array([min(1, MOST_WEIGHT[sort_of(s)] / sizes[s]) for s in sources])
    labels = np.concatenate([example.labels for example, _ in pairs])
    allowed = np.array(
        [[c in label.split(" or ") or label == UNCLEAR for c in CLASSES] for label in labels]
    )
    flat = [{n: v for m in found.by_ground.values() for n, v in m.items()} for _, found in pairs]
    return fit_classes(stacked(flat), allowed, weights)
