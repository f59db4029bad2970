"""The paper's four figures, as PNG files. Users' text is never read as a formula."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from textwrap import fill
from typing import NamedTuple

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from retag.system.atomic import replacing


class Keypoints(NamedTuple):
    tag: str
    pixels: np.ndarray
    points: np.ndarray
    """Each keypoint's (x, y), as fractions of the width and height."""
    ranks: np.ndarray
    """Its word's rank in the tag's sub-vocabulary, from 1; 0 for a word outside it."""


class Retagged(NamedTuple):
    pixels: np.ndarray
    before: list[str]
    after: list[str]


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


def draw_keypoints(path: Path, photos: Sequence[Keypoints], size: int) -> None:
    """Draw each photo's keypoints beside those of a sub-vocabulary of `size` words."""
    with _figure(path, 3 * len(photos), 6.8) as figure:
        columns = figure.subplots(2, len(photos), squeeze=False).T
        shades = ScalarMappable(Normalize(1, size), "autumn")
        for (above, below), (tag, pixels, points, ranks) in zip(columns, photos, strict=True):
            kept = ranks > 0
            for axes, shown, title, colours in (
                (above, points, f"All {len(points)} keypoints", "white"),
                (below, points[kept], f"The {kept.sum()} of “{tag}”", shades.to_rgba(ranks[kept])),
            ):
                axes.imshow(pixels)
                x, y = (shown.astype(float) * pixels.shape[1::-1] - 0.5).T
                axes.scatter(x, y, s=20, facecolors=colours, edgecolors="black", linewidths=0.5)
                axes.set_title(title, parse_math=False)
                axes.set_axis_off()
        label = "The word's rank in the tag's sub-vocabulary"
        figure.colorbar(shades, ax=columns, location="bottom", shrink=0.4, aspect=40, label=label)


def draw_retagged(path: Path, photos: Sequence[Retagged]) -> None:
    with _figure(path, 12, 7.5) as figure:
        for index, (pixels, before, after) in enumerate(photos, 1):
            axes = figure.add_subplot(2, (len(photos) + 1) // 2, index)
            axes.imshow(pixels)
            lines = (f"Before: {', '.join(before) or 'none'}", f"After: {', '.join(after)}")
            caption = "\n".join(fill(line, 36, max_lines=3, placeholder=" …") for line in lines)
            axes.set(xticks=[], yticks=[])
            axes.set_xlabel(caption, loc="left", fontsize=9, parse_math=False)


@contextmanager
def _figure(path: Path, width: float, height: float) -> Iterator[Figure]:
    figure = Figure((width, height), dpi=110, layout="constrained")
    yield figure
    with replacing(path) as draft:
        figure.savefig(draft, format="png")
