"""Writes 0.1.tar.xz: drawn photos and their work folder, as release 0.1 left them.

Run it with commit 8917a4c on PYTHONPATH. The archive is kept as it is; this says what is in it.
"""

import csv  # noqa: I001
import json
import os
import shutil
import tarfile
import tempfile
from pathlib import Path

import h5py
from PIL import Image

from retag import api
from retag.files.store.verdicts import Verdict, record_verdicts

HERE = Path(__file__).parent
SAMPLE = HERE.parents[2] / "sample_data"
PACKET = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="3">
<dc:subject><rdf:Bag>{}</rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"""


def draw(pictures):
    """Every third photo has its keywords in a sidecar, and the others inside."""
    with (SAMPLE / "tags.csv").open(newline="") as lines:
        rows = list(csv.reader(lines))[1:25]
    for number, (name, tags) in enumerate(rows):
        path = pictures / ("spring", "autumn")[number % 2] / Path(name).name
        path.parent.mkdir(parents=True, exist_ok=True)
        packet = PACKET.format("".join(f"<rdf:li>{t}</rdf:li>" for t in tags.split(", ") if t))
        small = Image.open(SAMPLE / name).resize((64, 64))
        small.save(path, xmp=packet.encode() if number % 3 else b"")
        if not number % 3:
            Path(f"{path}.xmp").write_text(packet)


def settle(pictures):
    """An archive keeps whole seconds."""
    for path in pictures.rglob("*.*"):
        os.utime(path, (int(path.stat().st_mtime),) * 2)


def answer(work, action, present):
    with (work / "tags.csv").open(newline="") as lines:
        rows = [r for r in csv.DictReader(lines) if r["action"] == action and r["score"]]
    row = next(row for row in rows if not row["reviewed"])
    with h5py.File(work / "features.h5") as file:
        digests = dict(zip(file["photos"].asstr(), file["digests"].asstr(), strict=True))
    record_verdicts(work, [Verdict(row["photo"], digests[row["photo"]], row["tag"], present)])
    api.run(None, work)
    return row["photo"], row["tag"], present


def main(root):
    pictures, work = root / "pictures", root / "work"
    draw(pictures)
    settle(pictures)
    api.run(pictures, work, backbone="sift", words=32, min_uses=3, rule="top", top=2, jobs=1)
    shutil.copytree(pictures, root / "before", ignore=shutil.ignore_patterns("*.jpg"))
    answers = [answer(work, *said) for said in (("add", True), ("add", False), ("keep", False))]
    (root / "answers.json").write_text(json.dumps(answers))
    api.export_xmp(work, changes="reviewed")
    api.export_xmp(work, changes="all")
    api.undo_export(work)
    api.export_xmp(work)
    settle(pictures)
    api.run(None, work)
    settings = work / "retag.json"
    settings.write_text(settings.read_text().replace(str(pictures), "PICTURES"))
    with tarfile.open(HERE / "0.1.tar.xz", "w:xz") as archive:
        for path in sorted(root.iterdir()):
            archive.add(path, path.name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
