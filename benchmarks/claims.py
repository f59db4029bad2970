"""Whether other settings rescue the paper's claims, on a WORK folder of the paper preset.

Each figure is the best of a small grid, picked on the TRUTH itself, which favours every claim.
What the variants need is kept under WORK/claims.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np

from retag.methods.paper.propagation import propagate
from retag.pipeline import runner
from retag.pipeline.stages.problem import open_problem
from retag.research.evaluator import Evaluator
from retag.research.markdown import markdown_table
from retag.research.measures import MEASURES
from retag.workdir.plan import needed
from retag.workdir.work import Work

BETAS = (0.125, 2.0, 32.0)
ALPHAS = {"tcrt": (0.125, 0.5), "srt": (0.0,), "ncrt": (0.125, 0.5)}
VARIANTS: dict[str, dict[str, Any]] = {
    "k = 5": {"neighbours": 5},
    "k = 80": {"neighbours": 80},
    "K = 50": {"subvocab_size": 50},
    "K = 400": {"subvocab_size": 400},
    "2,000 words, K = 800": {"words": 2000, "subvocab_size": 800},
}
Scaling = Callable[[np.ndarray], np.ndarray]


def by_spread(scores: np.ndarray) -> np.ndarray:
    return scores / np.maximum(scores.std(0), 1e-12)


def solutions(work: Work, weigh: bool) -> Iterator[np.ndarray]:
    """The scores at each point of the grid. Unless `weigh`, V is 1."""
    for name in needed(work.settings, "scores")[:-1]:
        runner.refresh(work, name)
    with open_problem(work) as problem:
        if problem.graphs and not weigh:
            problem.graphs.coverage.fill(1)
        for alpha in ALPHAS[work.settings.method]:
            for beta in BETAS:
                yield np.asarray(propagate(problem, beta, "cg", alpha).scores)


def best_figures(
    work: Work, evaluator: Evaluator, scalings: dict[str, Scaling], weigh: bool = True
) -> list[list[str]]:
    """A row for each scaling of the scores: each method's best F and best mAP."""
    rows, everyone = {name: [name] for name in scalings}, np.ones(len(evaluator.photos), int)
    for method in ALPHAS:
        branch = work.branch("shared" if method == "ncrt" else "per-tag", method=method)
        figures = defaultdict(list)
        for scores in solutions(branch, weigh):
            for name, scaling in scalings.items():
                judged = evaluator.by_picture(scaling(scores))
                figures[name].append([MEASURES[key](judged, everyone) for key in ("f_top5", "map")])
        for name, row in rows.items():
            row.append("{:.3f}, {:.3f}".format(*np.max(figures[name], 0)))
    return list(rows.values())


@click.command(help=__doc__)
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("truth", type=click.Path(exists=True, path_type=Path))
@click.option("--jobs", default=2, show_default=True)
def main(work: Path, truth: Path, jobs: int) -> None:
    folder = Work.reading(work, jobs)
    evaluator, plain = Evaluator(folder, truth), folder.branch("claims/plain")
    rows = [["F, mAP", *ALPHAS]]
    rows += best_figures(plain, evaluator, {"as it is": np.asarray, "scaled by tag": by_spread})
    rows += best_figures(plain, evaluator, {"V = 1": np.asarray}, weigh=False)
    for number, (name, changes) in enumerate(VARIANTS.items()):
        variant = folder.branch(f"claims/{number}", **changes)
        runner.refresh(variant, "words")
        rows += best_figures(variant, evaluator, {name: np.asarray})
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
