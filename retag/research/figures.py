"""The paper's four figures, as PNG files. Users' text is never read as a formula.

The photos in them are drawn at random: none is picked for coming out well.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from textwrap import fill

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from retag.backbones import LONGEST_SIDE
from retag.methods.paper.words import nearest_words
from retag.photos.pixels import read_photo
from retag.pipeline.table import final_rows
from retag.research.evaluator import Evaluator
from retag.system.atomic import replacing
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.artifacts.paper import Subvocab, Words
from retag.workdir.work import Work

TAGS_SHOWN, PHOTOS_SHOWN = 4, 8


def draw_convergence(path: Path, objectives: Mapping[str, Sequence[float]]) -> None:
    with _figure(path, 9, 3.6) as figure:
        whole, rest = figure.subplots(1, 2)
        least = min(map(min, objectives.values()))
        for solver, values in objectives.items():
            whole.plot(values, ".-", label=solver)
            gaps = np.subtract(values, least) / least
            rest.plot(np.where(gaps > 1e-6, gaps, np.nan), ".-")  # float32 tells no less
        whole.set(ylabel="Objective (7)", yscale="log")
        rest.set(ylabel="Share above the minimum", yscale="log")
        whole.legend()
        for axes in (whole, rest):
            axes.set_xlabel("Iteration")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def draw_ndcg(path: Path, curves: Mapping[str, Sequence[float]]) -> None:
    """Draw each method's NDCG by depth. The legend is in the order in which the curves end."""
    with _figure(path, 8, 5) as figure:
        axes = figure.subplots()
        styles = {name: (f"C{i % 10}", "-" if i < 10 else "--") for i, name in enumerate(curves)}
        for name in sorted(curves, key=lambda name: -curves[name][-1]):
            colour, dashes = styles[name]
            depths = np.arange(len(curves[name])) + 1
            axes.plot(depths, curves[name], color=colour, linestyle=dashes, label=name)
        axes.set(xlabel="Depth", ylabel="Mean NDCG, clean protocol")
        axes.grid(alpha=0.3)
        for label in figure.legend(loc="outside right upper").get_texts():
            label.set_parse_math(False)


def draw_keypoints(path: Path, work: Work, evaluator: Evaluator) -> None:
    """Draw a photo of each much used tag: all its keypoints, and those of the tag's words."""
    with work.open(Labels) as labels, work.open(Words) as words, work.open(Subvocab) as subvocab:
        carriers = labels.given()[evaluator.picture_of].T.tocsr()
        codebook, chosen = words.codebook(), subvocab.words()
    used = (tag for tag in evaluator.truth.columns if carriers[[tag]].nnz)
    if not (tags := sorted(used, key=lambda tag: -carriers[[tag]].nnz)[:TAGS_SHOWN]):
        return
    random = np.random.default_rng(work.settings.seed)
    shades = ScalarMappable(Normalize(1, work.settings.subvocab_size), "autumn")
    with work.open(Features) as features, _figure(path, 3 * len(tags), 6.8) as figure:
        columns = figure.subplots(2, len(tags), squeeze=False).T
        for (above, below), tag in zip(columns, tags, strict=True):
            photo = random.choice(carriers[[tag]].indices)
            keypoints = slice(*features.offsets()[evaluator.picture_of[photo] :][:2])
            rank_of = np.zeros(len(codebook), int)  # 0 for a word outside the sub-vocabulary
            rank_of[chosen[tag]] = np.arange(chosen.shape[1]) + 1
            ranks = rank_of[nearest_words(features.descriptors()[keypoints], codebook)]
            pixels = _pixels(work.source / evaluator.photos[photo])
            points = features.points()[keypoints].astype(float) * pixels.shape[1::-1] - 0.5
            kept, name = ranks > 0, evaluator.tags[tag]
            for axes, shown, title, colours in (
                (above, points, f"All {len(points)} keypoints", "white"),
                (below, points[kept], f"The {kept.sum()} of “{name}”", shades.to_rgba(ranks[kept])),
            ):
                axes.imshow(pixels)
                axes.scatter(*shown.T, s=20, facecolors=colours, edgecolors="black", linewidths=0.5)
                axes.set_title(title, parse_math=False)
                axes.set_axis_off()
        label = "The word's rank in the tag's sub-vocabulary"
        figure.colorbar(shades, ax=columns, location="bottom", shrink=0.4, aspect=40, label=label)


def draw_retagged(path: Path, work: Work, photos: Sequence[str]) -> None:
    """Draw some of the photos, with their tags before and after."""
    drawn = np.random.default_rng(work.settings.seed).permutation(photos)[:PHOTOS_SHOWN].tolist()
    rows = [row for row in final_rows(work) if row.photo in drawn and row.column is not None]
    with _figure(path, 12, 7.5) as figure:
        for index, photo in enumerate(drawn, 1):
            before, after = (
                ", ".join(r.keyword.text for r in rows if r.photo == photo and r.action != absent)
                for absent in ("add", "remove")
            )
            lines = (f"Before: {before or 'none'}", f"After: {after}")
            caption = "\n".join(fill(line, 36, max_lines=3, placeholder=" …") for line in lines)
            axes = figure.add_subplot(2, (len(drawn) + 1) // 2, index)
            axes.imshow(_pixels(work.source / photo))
            axes.set(xticks=[], yticks=[])
            axes.set_xlabel(caption, loc="left", fontsize=9, parse_math=False)


def _pixels(path: Path) -> np.ndarray:
    return np.asarray(read_photo(path, LONGEST_SIDE, srgb=False))


@contextmanager
def _figure(path: Path, width: float, height: float) -> Iterator[Figure]:
    figure = Figure((width, height), dpi=110, layout="constrained")
    yield figure
    with replacing(path) as draft:
        figure.savefig(draft, format="png")
