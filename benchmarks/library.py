"""From 12-megapixel JPEGs with keywords to sidecars, beside decoding them in full."""

import csv
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from PIL import Image

from benchmarks.timing import retag, seconds

SAMPLE = Path(__file__).parents[1] / "sample_data"
SIZE = (4000, 3000)
PACKET = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:subject><rdf:Bag>{}</rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"""


def enlarge_sample(folder: Path) -> list[Path]:
    """With grain, so that the files are as large as a camera's."""
    grain = Image.fromarray(np.random.default_rng(0).integers(0, 256, (*SIZE[::-1], 3), np.uint8))
    with (SAMPLE / "tags.csv").open(newline="") as lines:
        for name, tags in list(csv.reader(lines))[1:]:
            items = "".join(f"<rdf:li>{tag}</rdf:li>" for tag in tags.split(", ") if tag)
            photo = Image.blend(Image.open(SAMPLE / name).resize(SIZE), grain, 0.08)
            photo.save(folder / Path(name).name, quality=92, xmp=PACKET.format(items).encode())
    return sorted(folder.iterdir())


@click.command(help=__doc__)
def main() -> None:
    with TemporaryDirectory() as source, TemporaryDirectory() as work:
        photos = enlarge_sample(Path(source))
        megabytes = np.mean([path.stat().st_size for path in photos]) / 1e6
        run = retag("run", source, "--work", work)
        export = retag("export", "--work", work, "--xmp")
        sidecars = len(list(Path(source).glob("*.xmp")))
        decoding = sum(seconds(Image.open(path).load) for path in photos)
    print(f"{len(photos)} photos of {megabytes:.1f} MB")
    print(f"retag run    {len(photos) / run.seconds:6.1f} photos a second   {run.gib:.2f} GiB")
    print(f"full decode  {len(photos) / decoding:6.1f} photos a second, on one core")
    print(f"retag export {sidecars / export.seconds:6.1f} sidecars a second")


if __name__ == "__main__":
    main()
