"""Draw the README's picture: sample photos with their tags before and after a run.

python sample_data/illustrate.py work/demo docs/before-after.png    (after `make demo`)
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

EACH = 2  # so many photos that only gain tags, and as many that also lose one
COLOURS = {"keep": "#24292f", "add": "#1a7f37", "remove": "#cf222e"}
SIGNS = {"keep": "", "add": "+ ", "remove": "− "}

Rows = list[dict[str, str]]


def first_changed_photos(table: Path) -> dict[str, Rows]:
    """Return the first tagged photos that gain a tag, without a look at whether that is right."""
    by_photo = defaultdict(list)
    with table.open(newline="", encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            by_photo[row["photo"]].append(row)
    actions = {photo: {row["action"] for row in rows} for photo, rows in by_photo.items()}
    gaining = [photo for photo, taken in actions.items() if taken == {"keep", "add"}]
    losing = [photo for photo, taken in actions.items() if taken >= {"remove", "add"}][:EACH]
    return {photo: by_photo[photo] for photo in gaining[: 2 * EACH - len(losing)] + losing}


def draw(photos: dict[str, Rows]) -> Figure:
    figure = Figure(figsize=(2.5 * len(photos), 3.0), dpi=100)
    figure.subplots_adjust(left=0.01, right=0.99, bottom=0.39, top=0.99, wspace=0.06)
    for axes, (photo, rows) in zip(figure.subplots(1, len(photos)), photos.items(), strict=True):
        axes.imshow(Image.open(Path(__file__).parent / photo), interpolation="lanczos")
        axes.axis("off")
        before = [(row["tag"], "keep") for row in rows if row["action"] != "add"]
        after = [(row["tag"], row["action"]) for row in rows]
        for left, heading, tags in ((0.02, "Before", before), (0.5, "After", after)):
            axes.text(left, -0.11, heading, transform=axes.transAxes, color="#6e7781")
            for line, (tag, action) in enumerate(tags):
                position = left, -0.22 - 0.1 * line
                style = {
                    "color": COLOURS[action],
                    "weight": "normal" if action == "keep" else "bold",
                }
                axes.text(*position, SIGNS[action] + tag, transform=axes.transAxes, **style)
    return figure


if __name__ == "__main__":
    work, out = map(Path, sys.argv[1:])
    draw(first_changed_photos(work / "tags.csv")).savefig(out, bbox_inches="tight")
    Image.open(out).convert("RGB").quantize(256).save(out, optimize=True)
