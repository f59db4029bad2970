"""Times a plan for many keywords against the run that read their names, in processor seconds.

The keywords are English words from the 2,000th commonest on, with a misspelled copy of every
twentieth. Each is on a few of the photos, whose features are random. The run starts with no
sentence in its cache, and the plan with those that the run has read.
"""

import csv
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import wordfreq

from benchmarks.timing import retag
from retag.system.cache import VARIABLE, cache_path

MODEL, WIDTH = "google/siglip2-base-patch16-224", 768
USES = 3


def write_collection(folder: Path, keywords: int, photos: int) -> list[object]:
    """Returns SOURCE and its options."""
    rng = np.random.default_rng(0)
    words = [word for word in wordfreq.top_n_list("en", 2000 + 2 * keywords) if word.isalpha()]
    words = words[2000 : 2000 + keywords]
    words[1::20] = [word[0] + word[2:0:-1] + word[3:] for word in words[:-1:20]]
    names = [f"{photo:06}.jpg" for photo in range(photos)]
    features = rng.standard_normal((photos, WIDTH), np.float32)
    np.savez(folder / "features.npz", photos=names, features=features, backbone=MODEL)
    with (folder / "tags.csv").open("w", newline="", encoding="utf-8") as lines:
        rows = [(names[row], word) for word in words for row in rng.integers(photos, size=USES)]
        csv.writer(lines).writerows([("photo", "tag"), *rows])
    return [folder, "--features", folder / "features.npz", "--tags", folder / "tags.csv"]


@click.command(help=__doc__)
@click.option("--keywords", default=10_000, show_default=True)
@click.option("--photos", default=3_000, show_default=True)
def main(keywords: int, photos: int) -> None:
    with TemporaryDirectory() as scratch:
        source, work, cache = (Path(scratch, name) for name in ("source", "work", "cache"))
        source.mkdir()
        cache.mkdir()
        for entry in cache_path("lookups").parent.iterdir():
            if entry.name != "lookups":
                (cache / entry.name).symlink_to(entry)
        os.environ[VARIABLE] = str(cache)
        inputs = write_collection(source, keywords, photos)
        run = retag("run", *inputs, "--no-classes", "--min-uses", 1, "--work", work)
        plan = retag("tidy", "--work", work, "--plan", Path(scratch, "plan.csv"))
    run, plan = run.processor_seconds, plan.processor_seconds
    print(f"{keywords:,} keywords: run {run:.0f} s, plan {plan:.0f} s, ratio {plan / run:.2f}")


if __name__ == "__main__":
    main()
