"""How a finished run, the owners' tags and other score matrices fare against ground truth."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from retag.pipeline.runner import require_consistent
from retag.pipeline.table import final_rows
from retag.research.evaluator import Evaluator
from retag.research.measures import MEASURES, Predictions, precision_recall_f
from retag.workdir.artifacts.scores import Scores
from retag.workdir.work import Work


def evaluate(work: Work, truth: Path, others: Mapping[str, Path]) -> dict[str, Any]:
    """Return the run's measures, with the owners' under `owner` and other files' under `others`.

    Precision, recall and F are those of the final tags; for another file, of its five best tags.
    """
    require_consistent(work, "decisions")
    evaluator = Evaluator(work, truth)
    true = evaluator.truth.levels > 0
    marks, stated, additions = _actions(work, evaluator)
    with work.open(Scores) as scores:
        run = evaluator.by_photo(scores.by_photo())
    f_top5 = MEASURES["f_top5"](run, np.ones(len(true), int))
    run.chosen, given = marks["keep"] | marks["add"], marks["keep"] | marks["remove"]
    owner = _figures(evaluator, Predictions(given, given, evaluator.truth.levels))
    return {
        "photos": len(evaluator.photos),
        "tags": len(evaluator.tags),
        "adds_per_photo": additions / len(evaluator.photos),
        "added": int(marks["add"].sum()),
        "removed": int(marks["remove"].sum()),
        "add_precision": _share(marks["add"], true),
        "remove_precision": _share(marks["remove"], ~true),
        "calibration_gap": _calibration_gap(stated[marks["add"]], true[marks["add"]]),
        "f_top5": f_top5,
        "f_owner": owner["f"],
        **_figures(evaluator, run),
        "owner": owner,
        "others": {name: _figures(evaluator, evaluator.file(p)) for name, p in others.items()},
    }


def _actions(work: Work, evaluator: Evaluator) -> tuple[dict[str, np.ndarray], np.ndarray, int]:
    """Return where each action is taken, the confidences, and the number of all additions.

    The first two are photos × tags, for the tags that have ground truth.
    """
    rows = {photo: row for row, photo in enumerate(evaluator.photos)}
    indices = {column: index for index, column in enumerate(evaluator.truth.columns)}
    shape = evaluator.truth.levels.shape
    marks = {action: np.zeros(shape, bool) for action in ("keep", "add", "remove")}
    stated, additions = np.zeros(shape), 0
    for row in final_rows(work):
        additions += row.action == "add"
        if row.column in indices:
            cell = rows[row.photo], indices[row.column]
            marks[row.action][cell], stated[cell] = True, round(row.confidence or 0, 3)
    return marks, stated, additions


def _calibration_gap(stated: np.ndarray, true: np.ndarray) -> float:
    """Return the mean gap between stated confidence and true share, over five equal bands."""
    bands = [band for band in np.array_split(np.argsort(stated, kind="stable"), 5) if len(band)]
    return float(np.mean([abs(stated[band].mean() - true[band].mean()) for band in bands] or [1]))


def _figures(evaluator: Evaluator, predictions: Predictions) -> dict[str, Any]:
    once = np.ones(len(evaluator.photos), int)
    precision, recall, f = precision_recall_f(predictions.chosen, predictions.levels > 0, once)
    by_tag = {
        "precision": precision,
        "recall": recall,
        "f": f,
        "map": predictions.average_precision(once),
        "ndcg100": predictions.ndcg(once)[:, -1],
    }
    return {
        **{name: float(values.mean()) for name, values in by_tag.items()},
        "miap": predictions.miap(once),
        "per_tag": {
            tag: {name: float(values[index]) for name, values in by_tag.items()}
            for index, tag in enumerate(evaluator.judged_tags)
        },
    }


def _share(changes: np.ndarray, right: np.ndarray) -> float:
    return float((changes & right).sum() / max(changes.sum(), 1))
