"""Draws suggestions of all tags at random, and lays them out to be judged by eye.

The sheets show no confidence. OUT/sample.csv has it, by each picture's number.
"""

import csv
from pathlib import Path
from random import Random

import click
from PIL import Image, ImageDraw, ImageFont, ImageOps

COLUMNS, ROWS, SIDE, CAPTION = 5, 4, 300, 28


def sheet(source: Path, numbered: list[tuple[int, dict[str, str]]]) -> Image.Image:
    page = Image.new("RGB", (COLUMNS * SIDE, ROWS * (SIDE + CAPTION)), "white")
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(20)
    for place, (number, row) in enumerate(numbered):
        left, top = place % COLUMNS * SIDE, place // COLUMNS * (SIDE + CAPTION)
        pen.text((left + 2, top + 2), f"{number} {row['tag']}", "black", font)
        with Image.open(source / row["photo"]) as photo:
            page.paste(ImageOps.contain(photo, (SIDE - 6, SIDE - 6)), (left, top + CAPTION))
    return page


@click.command(help=__doc__)
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--action", type=click.Choice(["add", "remove"]), default="add", show_default=True)
@click.option("--count", default=200, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(source: Path, work: Path, out: Path, action: str, count: int, seed: int) -> None:
    with (work / "tags.csv").open(newline="", encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table) if row["action"] == action]
    sample = list(enumerate(Random(seed).sample(rows, min(count, len(rows))), 1))
    out.mkdir(parents=True, exist_ok=True)
    for start in range(0, len(sample), COLUMNS * ROWS):
        sheet(source, sample[start : start + COLUMNS * ROWS]).save(out / f"{start + 1:03}.png")
    with (out / "sample.csv").open("w", newline="", encoding="utf-8") as table:
        lines = [(number, r["photo"], r["tag"], r["confidence"]) for number, r in sample]
        csv.writer(table).writerows([("number", "photo", "tag", "confidence"), *lines])
    print(f"{len(sample)} of {len(rows):,}, in {out}")


if __name__ == "__main__":
    main()
