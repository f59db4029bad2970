"""Rebuilds the paper's table and figures. Each step is kept, so an interrupted run goes on."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from retag.errors import UsageError
from retag.pipeline import runner
from retag.pipeline.configure import configure
from retag.research import figures
from retag.research.compare import ROWS, Comparison, Row
from retag.research.markdown import comparison_text
from retag.research.search import difference
from retag.settings import Settings
from retag.system.atomic import replacing
from retag.workdir.artifacts.scores import Scores
from retag.workdir.work import Work

log = logging.getLogger(__name__)

RESULTS = "results"
CLAIMS = (
    ("tcrt+nttsvsv", "ncrt"),
    ("tcrt+nttsvsv", "srt+nttsvsv"),
    ("tcrt+nttsvsv", "tcrt+dvw"),
    ("srt+nttsvsv", "srt+dvw"),
    ("tcrt+nttsvsv", "cbar"),
    ("tcrt+nttsvsv", "trvsc"),
    ("tcrt+nttsvsv", "tags-only"),
    ("srt+nttsvsv", "tags-only"),
    ("ncrt", "tags-only"),
    ("cbar", "tags-only"),
    ("trvsc", "tags-only"),
)
"""Pairs of rows, of which the first should be the better."""


def reproduce(
    work: Work, truth: Path, split: Path | None, others: Mapping[str, Path], best_backbone: str
) -> dict[str, Any]:
    """Write table.md, table.json and the figures into `results/`, and return the table."""
    if work.settings.method != "tcrt":
        raise UsageError(f"{work.root} is set to --method {work.settings.method}; use a new folder")
    runner.update(work, "labels")
    comparison = Comparison(work, truth, split)  # a bad truth shows before the long work
    runner.update(work)
    rows = comparison.rows([name for name in ROWS if name != Settings.method], others)
    best = rows.pop("best", None) or comparison.of_file("best", _best_scores(work, best_backbone))
    rows["best"] = best
    claims = {f"{one} − {other}": _differences(rows[one], rows[other]) for one, other in CLAIMS}
    result = comparison.result(rows) | {"claims": claims}

    out = work.root / RESULTS
    out.mkdir(exist_ok=True)
    texts = {"md": comparison_text(result, published=True), "json": json.dumps(result, indent=1)}
    for suffix, text in texts.items():
        with replacing(out / f"table.{suffix}") as draft:
            draft.write_text(text + "\n", encoding="utf-8")
    curves = {name: row["clean"]["ndcg_by_depth"] for name, row in rows.items()}
    figures.draw_ndcg(out / "ndcg.png", curves)
    solvers = {"Conjugate gradients": "cg", "Multiplicative update": "multiplicative"}
    objectives = {name: _objective(work, solver) for name, solver in solvers.items()}
    figures.draw_convergence(out / "convergence.png", objectives)
    if work.settings.features:
        log.warning("No pixels were read, so the two figures that show photos are left out.")
    else:
        figures.draw_retagged(out / "retagged.png", work, comparison.evaluator.photos)
        figures.draw_keypoints(out / "keypoints.png", work, comparison.evaluator)
    log.info("The table and the figures are in %s", out)
    return result


def _best_scores(work: Work, backbone: str) -> Path:
    """Run the `best` preset on the same photos and vocabulary, and return its scores' file."""
    now = work.settings
    backbone = now.backbone if now.features else configure(now, {"backbone": backbone}).backbone
    patches = now.patches and backbone == now.backbone  # then the features are there already
    branch = work.branch("best", method=Settings.method, backbone=backbone, patches=patches)
    runner.update(branch, "scores")
    return branch.path("scores")


def _objective(work: Work, solver: str) -> list[float]:
    branch = work.branch(f"compare/{solver}", solver=solver)
    runner.refresh(branch, "scores")
    with branch.open(Scores) as scores:
        return scores.objective()


def _differences(one: Row, other: Row) -> dict[str, dict[str, float]]:
    ours, theirs = one["clean"]["figures"], other["clean"]["figures"]
    return {measure: difference(ours[measure], theirs[measure]) for measure in ours}
