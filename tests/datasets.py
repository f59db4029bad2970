"""One small data set, saved in each format, and readers that share no code with retag's.

Tables are written by pandas and openpyxl, YOLO's YAML by PyYAML, and VOC by lxml. COCO is read
back by pycocotools.
"""

import ast
import contextlib
import io
import json

import numpy as np
import pandas as pd
import yaml
from lxml import etree
from lxml.builder import E
from pycocotools.coco import COCO

CLASSES = ["cat", "café table", "no", "sea/sky"]
BOX = [12.5, 3, 40, 21.25]


def save_photos(root, names):
    """Files that stand for photos in a run with --features."""
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(name.encode())
    return root


def _stem(name):
    return name.rpartition("/")[2].rpartition(".")[0]


def save_coco(folder, labels, classes=CLASSES):
    """Each label is two boxes. The ids have gaps, as the official ones do."""
    boxes = [
        {"image_id": 7 * image, "category_id": 3 * classes.index(label) + 1}
        for image, given in enumerate(labels.values())
        for label in given * 2
    ]
    shape = {"bbox": BOX, "area": 850.0, "iscrowd": 0, "segmentation": [[1, 2, 3, 4.5, 5, 6]]}
    coco = COCO()
    coco.dataset = {
        "info": {"description": "made up"},
        "images": [
            {"id": 7 * image, "file_name": name.rpartition("/")[2], "width": 64, "height": 48}
            for image, name in enumerate(labels)
        ],
        "annotations": [{"id": n, **box, **shape} for n, box in enumerate(boxes, 1)],
        "categories": [{"id": 3 * n + 1, "name": name} for n, name in enumerate(classes)],
    }
    with contextlib.redirect_stdout(io.StringIO()):
        coco.createIndex()
    (folder / "coco.json").write_text(json.dumps(coco.dataset))
    return folder / "coco.json"


def load_coco(path):
    with contextlib.redirect_stdout(io.StringIO()):
        coco = COCO(path)
    return {
        _stem(image["file_name"]): {coco.cats[a["category_id"]]["name"] for a in coco.imgToAnns[n]}
        for n, image in coco.imgs.items()
    }


def save_yolo(folder, labels, classes=CLASSES):
    """The photos are under `folder`/images. One without labels has no file."""
    for name, given in labels.items():
        path = (folder / "labels" / name).with_suffix(".txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        if given:
            path.write_text("".join(f"{classes.index(c)} 0.5 0.25 0.1 2e-1\n" for c in given * 2))
    fields = {"path": str(folder), "train": "images/train", "val": "images/val"}
    (folder / "data.yaml").write_text(yaml.safe_dump(fields | {"names": dict(enumerate(classes))}))
    return folder / "data.yaml"


def load_yolo(folder):
    """As Ultralytics does: from the YAML to the photos, and from their paths to the labels."""
    fields, found = yaml.safe_load((folder / "data.yaml").read_bytes()), {}
    for split in ("train", "val"):
        for photo in (folder / fields.get("path", "") / fields[split]).resolve().glob("*"):
            path = folder.joinpath("/labels/".join(photo.as_posix().rsplit("/images/", 1)))
            path = path.with_suffix(".txt")
            lines = path.read_text().splitlines() if path.exists() else []
            found[photo.stem] = {fields["names"][int(line.split()[0])] for line in lines}
    return found


def save_voc(folder, labels):
    (folder / "Annotations").mkdir()
    for name, given in labels.items():
        corners = {"xmin": "1", "ymin": "2", "xmax": "30", "ymax": "40"}
        objects = (
            E.object(
                E.name(c), E.part(E.name("head")), E.bndbox(*map(E, corners, corners.values()))
            )
            for c in given * 2
        )
        root = E.annotation(etree.Comment("by hand"), E.filename(f"{_stem(name)}.jpg"), *objects)
        root.append(E.size(E.width("64"), E.height("48")))
        path = folder / "Annotations" / f"{_stem(name)}.xml"
        path.write_bytes(etree.tostring(root, pretty_print=True))
    return folder / "Annotations"


def load_voc(folder):
    return {p.stem: set(etree.parse(p).xpath("object/name/text()")) for p in folder.rglob("*.xml")}


def long_frame(labels, heading="label"):
    rows = [(name, label) for name, given in labels.items() for label in given or [None]]
    return pd.DataFrame(rows, columns=["photo", heading])


def list_frame(labels, kind=list):
    return pd.DataFrame({"file_name": list(labels), "labels": list(map(kind, labels.values()))})


def one_hot_frame(labels, classes=CLASSES):
    marks = [[int(name in given) for name in classes] for given in labels.values()]
    return pd.DataFrame(marks, list(labels), classes)


def of_long(frame):
    return {_stem(name): set(rows.iloc[:, 1].dropna()) for name, rows in frame.groupby("photo")}


def of_lists(frame, parse=ast.literal_eval):
    return {_stem(name): set(parse(cell)) for name, cell in frame[["file_name", "labels"]].values}


def of_one_hot(frame):
    return {_stem(name): set(frame.columns[marks == 1]) for name, marks in frame.iterrows()}


def _table(name, save, load):
    def saved(folder, labels):
        save(labels, folder / name)
        return folder / name

    return saved, load


FORMATS = {
    "coco": (save_coco, load_coco),
    "yolo": (save_yolo, load_yolo),
    "voc": (save_voc, load_voc),
    "long": _table(
        "t.csv",
        lambda labels, path: long_frame(labels).to_csv(path, index=False),
        lambda path: of_long(pd.read_csv(path)),
    ),
    "semicolons": _table(
        "t.csv",
        lambda labels, path: long_frame(labels).to_csv(
            path, sep=";", index=False, encoding="utf-8-sig"
        ),
        lambda path: of_long(pd.read_csv(path, sep=";")),
    ),
    "workbook": _table(
        "t.xlsx",
        lambda labels, path: long_frame(labels).to_excel(path, index=False, startrow=2),
        lambda path: of_long(pd.read_excel(path, skiprows=2, engine="openpyxl")),
    ),
    "lists": _table(
        "t.csv",
        lambda labels, path: list_frame(labels).to_csv(path),
        lambda path: of_lists(pd.read_csv(path)),
    ),
    "utf-16 arrays": _table(
        "t.txt",
        lambda labels, path: list_frame(labels, np.array).to_csv(path, sep="\t", encoding="utf-16"),
        lambda path: of_lists(
            pd.read_csv(path, sep="\t", encoding="utf-16"),
            lambda cell: ast.literal_eval(cell.replace("' '", "', '")),
        ),
    ),
    "one-hot": _table(
        "t.csv",
        lambda labels, path: one_hot_frame(labels).to_csv(path),
        lambda path: of_one_hot(pd.read_csv(path, index_col=0)),
    ),
    "json lines": _table(
        "t.jsonl",
        lambda labels, path: list_frame(labels).to_json(path, orient="records", lines=True),
        lambda path: of_lists(pd.read_json(path, lines=True), list),
    ),
    "long json": _table(
        "t.json",
        lambda labels, path: long_frame(labels).to_json(path, orient="records"),
        lambda path: of_long(pd.read_json(path)),
    ),
}
"""For each format, what saves {photo: labels} in a folder, and what loads {stem: labels}."""
