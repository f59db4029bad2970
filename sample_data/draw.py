"""Draw the sample collection: synthetic scenes, a careless owner's tags, and the truth.

python sample_data/draw.py
"""

import csv
import math
import random
from pathlib import Path

from PIL import Image, ImageDraw

PHOTOS = 320
WIDTH, HEIGHT = 192, 144
SCALE = 3  # drawn larger, then scaled down, for smooth edges
REMEMBERED = 0.45  # the chance that the owner gives a true tag
MISTAKEN = 0.1  # the chance that a photo gets a wrong one
MISLABELLED = 0.05  # the chance that a photo has the wrong class in labels.csv
UNSEEN = ("holiday", "favourite")  # tags that say nothing of the picture

Colour = tuple[int, int, int]


class Scene:
    """Each method that is named for a tag draws what the tag means."""

    SKIES = ("stars", "clouds", "rain")
    GROUNDS = ("grass", "waves", "bricks", "pebbles")
    THINGS = ("flowers", "fence", "trees", "balloons", "houses")

    def __init__(self, dice: random.Random) -> None:
        self.dice, self.width, self.height = dice, WIDTH * SCALE, HEIGHT * SCALE
        self.canvas = Image.new("RGB", (self.width, self.height))
        self.pen = ImageDraw.Draw(self.canvas)
        self.horizon = int(self.height * dice.uniform(0.45, 0.6))
        self.tags = [dice.choice(self.SKIES), dice.choice(self.GROUNDS)]
        self.tags += dice.sample(self.THINGS, dice.choice((0, 1, 1, 1, 2)))
        for tag in self.tags:
            getattr(self, tag)()

    def shade(self, colour: Colour, spread: int = 18) -> Colour:
        shift = self.dice.randint(-spread, spread)
        red, green, blue = (min(max(part + shift, 0), 255) for part in colour)
        return red, green, blue

    def spots(self, count: int, top: float, bottom: float) -> list[tuple[float, float]]:
        """Random places, from the back to the front."""
        heights = sorted(self.dice.uniform(top, bottom) for _ in range(count))
        return [(self.dice.uniform(0, self.width), y) for y in heights]

    def fill_sky(self, colour: Colour) -> None:
        self.pen.rectangle((0, 0, self.width, self.height), self.shade(colour))

    def fill_ground(self, colour: Colour) -> None:
        self.pen.rectangle((0, self.horizon, self.width, self.height), self.shade(colour))

    def stars(self) -> None:
        self.fill_sky((24, 30, 72))
        for x, y in self.spots(30, 0, self.horizon):
            self.pen.circle((x, y), self.dice.uniform(3, 7), (255, 246, 200))

    def clouds(self) -> None:
        self.fill_sky((104, 166, 226))
        for x, y in self.spots(5, 30, self.horizon - 50):
            for puff in (-2, -1, 0, 1, 2):
                self.pen.circle((x + 22 * puff, y + 6 * abs(puff)), 30 - 7 * abs(puff), "white")

    def rain(self) -> None:
        self.fill_sky((112, 122, 138))
        for x, y in self.spots(80, -10, self.horizon):
            self.pen.line((x, y, x - 12, y + 30), (225, 235, 250), 4)

    def grass(self) -> None:
        self.fill_ground((96, 164, 72))
        for x, y in self.spots(70, self.horizon + 20, self.height + 10):
            for lean in (-12, 0, 12):
                self.pen.line((x, y, x + lean, y - 26), self.shade((30, 92, 34)), 4)

    def waves(self) -> None:
        self.fill_ground((28, 100, 164))
        for x, y in self.spots(45, self.horizon, self.height):
            self.pen.arc((x - 26, y - 14, x + 26, y + 18), 10, 170, (214, 238, 250), 5)

    def bricks(self) -> None:
        self.fill_ground((226, 214, 196))
        length = self.dice.randint(50, 70)
        for row, y in enumerate(range(self.horizon, self.height, 30)):
            for x in range(-length // 2 * (row % 2), self.width, length):
                self.pen.rectangle((x, y, x + length - 8, y + 22), self.shade((160, 68, 48)))

    def pebbles(self) -> None:
        self.fill_ground((84, 76, 68))
        for x, y in self.spots(90, self.horizon + 8, self.height):
            size = self.dice.uniform(9, 18)
            box = x - 1.4 * size, y - size, x + 1.4 * size, y + size
            self.pen.ellipse(box, self.shade((186, 178, 166), 35), (50, 46, 42), 3)

    def flowers(self) -> None:
        for x, y in self.spots(7, self.horizon, self.height - 30):
            colour = self.dice.choice(((250, 250, 250), (250, 130, 180), (255, 190, 60)))
            for petal in range(6):
                turn = petal * math.tau / 6
                self.pen.circle((x + 22 * math.cos(turn), y + 22 * math.sin(turn)), 11, colour)
            self.pen.circle((x, y), 11, (90, 50, 20))

    def fence(self) -> None:
        top, wood = self.horizon - self.dice.randint(30, 60), self.shade((240, 226, 196))
        for rail in (top + 30, top + 75):
            self.pen.rectangle((0, rail, self.width, rail + 10), wood)
        for x in range(self.dice.randint(0, 30), self.width, 46):
            post = (x, top), (x + 10, top - 16), (x + 20, top), (x + 20, top + 110), (x, top + 110)
            self.pen.polygon(post, wood, (70, 50, 30), 3)

    def trees(self) -> None:
        for x, y in self.spots(4, self.horizon + 10, self.horizon + 80):
            self.pen.rectangle((x - 7, y - 30, x + 7, y), (84, 54, 30))
            for tier in range(4):
                base, half = y - 25 - 32 * tier, 56 - 11 * tier
                crown = (x - half, base), (x + half, base), (x, base - 56)
                self.pen.polygon(crown, self.shade((24, 104, 60)), (200, 230, 200), 2)

    def balloons(self) -> None:
        for x, y in self.spots(5, 40, self.horizon - 20):
            colour = self.dice.choice(((226, 50, 60), (250, 200, 40), (170, 80, 220)))
            self.pen.line((x, y, x + 6, y + 100), (30, 30, 30), 3)
            self.pen.ellipse((x - 28, y - 36, x + 28, y + 36), colour, (30, 30, 30), 3)
            self.pen.circle((x - 10, y - 14), 7, "white")

    def houses(self) -> None:
        for x, y in self.spots(3, self.horizon + 10, self.horizon + 60):
            self.pen.rectangle((x - 50, y - 80, x + 50, y), self.shade((236, 222, 180)))
            self.pen.polygon(((x - 62, y - 80), (x + 62, y - 80), (x, y - 126)), (150, 44, 40))
            for left in (x - 38, x - 9, x + 20):
                for top in (y - 68, y - 36):
                    self.pen.rectangle((left, top, left + 18, top + 18), (40, 50, 80))


def owners_tags(true: list[str], dice: random.Random) -> list[str]:
    tags = [tag for tag in true if dice.random() < REMEMBERED]
    if dice.random() < MISTAKEN:
        everything = Scene.SKIES + Scene.GROUNDS + Scene.THINGS
        tags.append(dice.choice([tag for tag in everything if tag not in true]))
    return tags + [tag for tag in UNSEEN if dice.random() < 0.15]


def class_label(true: list[str], dice: random.Random) -> str:
    ground = next(tag for tag in true if tag in Scene.GROUNDS)
    if dice.random() < MISLABELLED:
        return dice.choice([tag for tag in Scene.GROUNDS if tag != ground])
    return ground


def write_table(path: Path, tags: dict[str, list[str]], heading: str = "tags") -> None:
    with path.open("w", newline="") as lines:
        table = csv.writer(lines, lineterminator="\n")
        table.writerow(("photo", heading))
        table.writerows((photo, ", ".join(given)) for photo, given in tags.items())


def main() -> None:
    folder, dice = Path(__file__).parent, random.Random(0)
    (folder / "photos").mkdir(exist_ok=True)
    truth = {}
    for number in range(1, PHOTOS + 1):
        scene, name = Scene(dice), f"photos/scene{number:03}.jpg"
        scene.canvas.reduce(SCALE).save(folder / name, quality=70, optimize=True)
        truth[name] = scene.tags
    write_table(folder / "truth.csv", truth)
    write_table(
        folder / "tags.csv", {name: owners_tags(true, dice) for name, true in truth.items()}
    )
    labels = {name: [class_label(true, dice)] for name, true in truth.items()}
    write_table(folder / "labels.csv", labels, "label")


if __name__ == "__main__":
    main()
