"""The paper's four figures, as PNG files. Users' text is never read as a formula."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from textwrap import fill
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from retag.files.atomic import replacing


class Keypoints(NamedTuple):
    tag: str
    pixels: np.ndarray
    points: np.ndarray
    """Each keypoint's (x, y), as fractions of the width and height."""
    kept: np.ndarray
    """Whether its word is in the tag's sub-vocabulary."""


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
            rest.plot(np.where(gaps > 1e-7, gaps, np.nan), ".-")  # float32 tells no less
        whole.set(ylabel="Objective (7)", yscale="log")
        rest.set(ylabel="Share above the minimum", yscale="log")
        whole.legend()
        for axes in (whole, rest):
            axes.set_xlabel("Iteration")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def draw_ndcg(path: Path, curves: Mapping[str, Sequence[float]]) -> None:
    """The legend lists the curves in the order in which they end."""
    with _figure(path, 8, 5) as figure:
        axes = figure.subplots()
        styles = {name: (f"C{i % 10}", "-" if i < 10 else "--") for i, name in enumerate(curves)}
        for name in sorted(curves, key=lambda name: -curves[name][-1]):
            colour, dashes = styles[name]
            depths = np.arange(len(curves[name])) + 1
            axes.plot(depths, curves[name], color=colour, linestyle=dashes, label=name)
        axes.set(xlabel="Depth", ylabel="Mean NDCG, clean protocol")
        axes.grid(alpha=0.3)
        for name in figure.legend(loc="outside right upper").get_texts():
            name.set_parse_math(False)


def draw_keypoints(path: Path, photos: Sequence[Keypoints]) -> None:
    with _figure(path, 3 * len(photos), 6) as figure:
        columns = figure.subplots(2, len(photos), squeeze=False).T
        for (above, below), (tag, pixels, points, kept) in zip(columns, photos, strict=True):
            for axes, shown, title, colour in (
                (above, points, f"All {len(points)} keypoints", "yellow"),
                (below, points[kept], f"The {kept.sum()} of “{tag}”", "red"),
            ):
                axes.imshow(pixels)
                places = shown.astype(float) * pixels.shape[1::-1] - 0.5
                axes.scatter(*places.T, s=16, c=colour, edgecolors="black", linewidths=0.5)
                axes.set_title(title, parse_math=False)
                axes.set_axis_off()


def draw_retagged(path: Path, photos: Sequence[Retagged]) -> None:
    with _figure(path, 12, 7.5) as figure:
        for place, (pixels, before, after) in enumerate(photos, 1):
            axes = figure.add_subplot(2, (len(photos) + 1) // 2, place)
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
