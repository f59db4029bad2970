"""Every command on a small and on a large library, and with --beside in another checkout too.

The library's features come from a file, and its photos are tiny JPEGs that carry their keywords. So
the times leave out the model, and the size of real files. The group `paper` reads those pixels.
Not timed are `review`, which has a benchmark of its own, `download`, and `reproduce`, which is
`paper` for every method.
"""

import csv
import io
import shlex
from collections import Counter, defaultdict
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from PIL import Image

from benchmarks.large_library import large_library
from benchmarks.large_photos import PACKET
from benchmarks.timing import Cost, retag

HERE = Path(__file__).parent.parent
FEATURES = "--features {source}/features.npz"
GROUPS = {
    "library": (
        "run {source} " + FEATURES,
        "run",
        "status --scan",
        "tags",
        "rank {tag}",
        "rank {photo}",
        "rank 'a red door'",
        "inspect --tag {tag}",
        "inspect --photo {photo}",
        "decide --confidence 0.5",
        "suspects",
        "report",
        "evaluate --truth {source}/tags.csv",
        "predict {source} --out {out}/predicted " + FEATURES,
        "prune",
        "export --csv {out}/table.csv",
        "export --jsonl {out}/table.jsonl",
        "export --exiftool {out}/arguments.txt",
        "export --xmp --dry-run",
        "export --xmp",
        "update --xmp",
        "update --xmp",
        "export --undo",
        "export --embed",
        "export --retract",
        "answers --read {out}/answers.csv",
        "answers --out {out}/saved.csv",
        "tags --never {tag}",
        "tidy rename {tag} renamed",
        "tidy --undo",
        "tidy --plan {out}/plan.csv",
        "tidy --apply {out}/plan.csv",
    ),
    "table": (
        "extract {source} --tags {source}/tags.csv " + FEATURES,
        "solve",
        "decide",
        "export --dataset {out}/corrected.csv",
        "compare --truth {source}/tags.csv --methods owner,tagvote",
    ),
    "paper": (
        "extract {source} --preset paper",
        *("codebook", "subvocab", "build-graphs", "tagsim", "solve", "decide"),
    ),
}
"""The commands of a group run in this order, on one work folder."""


def write_library(folder: Path, photos: int) -> dict[str, object]:
    """Write the photos, and answers on a hundredth of them. Returns what the commands name."""
    source, keywords = folder / "source", defaultdict(list)
    large_library(source, photos, seed=1)
    with (source / "tags.csv").open(newline="") as lines:
        rows = [(photo, tag.rpartition("|")[2]) for photo, tag in list(csv.reader(lines))[1:]]
    for photo, tag in rows:
        keywords[photo].append(f"<rdf:li>{escape(tag)}</rdf:li>")
    names, rng = np.load(source / "features.npz")["photos"].tolist(), np.random.default_rng(0)
    for name in names:
        noise, jpeg = Image.fromarray(rng.integers(256, size=(8, 8), dtype=np.uint8)), io.BytesIO()
        packet = PACKET.format("".join(keywords[name])).encode()
        noise.resize((64, 64)).save(jpeg, "JPEG", xmp=packet)
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_bytes(jpeg.getvalue())
    [(commonest, _)] = Counter(tag for _, tag in rows).most_common(1)
    with (folder / "answers.csv").open("w", newline="") as lines:
        answers = [(name, commonest, "no") for name in names[::100]]
        csv.writer(lines).writerows([("photo", "tag", "answer"), *answers])
    return {"source": source, "out": folder, "tag": commonest, "photo": names[7]}


def shown(cost: Cost) -> str:
    return f"{cost.seconds:8.1f}{cost.processor_seconds:11.1f}{cost.gib:6.2f}"


@click.command(help=__doc__)
@click.option("--photos", "sizes", multiple=True, default=[3_000, 100_000], show_default=True)
@click.option("--group", "groups", multiple=True, type=click.Choice(GROUPS), default=["library"])
@click.option("--beside", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(sizes: list[int], groups: list[str], beside: Path | None) -> None:
    checkouts = [HERE, beside] if beside else [HERE]
    for photos in sizes:
        with TemporaryDirectory() as scratch:
            # An export changes the library, so each checkout has one to itself.
            folders = [Path(scratch, str(number)) for number in range(len(checkouts))]
            libraries = [write_library(folder, photos) for folder in folders]
            print(f"{photos:<7,} photos".ljust(62) + " seconds  processor   GiB" * len(checkouts))
            for group in groups:
                for line in GROUPS[group]:
                    costs = []
                    for checkout, folder, names in zip(checkouts, folders, libraries, strict=True):
                        arguments = [part.format(**names) for part in shlex.split(line)]
                        costs.append(retag(*arguments, "--work", folder / group, folder=checkout))
                    print(f"{line[:60]:62}" + "".join(map(shown, costs)), flush=True)


if __name__ == "__main__":
    main()
