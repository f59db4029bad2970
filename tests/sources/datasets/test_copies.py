"""The copy is the whole data set, and each format is read as its own tool reads it."""

import json
import os
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest
import yaml

from retag.errors import RetagError
from retag.sources.corrections import Correction
from tests.datasets import FORMATS, save_photos
from tests.drawn import contents
from tests.sources.datasets.test_formats import (
    captions,
    class_folders,
    coco_of,
    labels,
    opened,
    save,
)

LEFT_OUT = Correction({}, [], is_left_out=True)
BOX = " 0.5 0.5 0.2 0.2\n"


def swap(old, new, **more):
    return Correction({old: new}, [], **more)


@pytest.fixture
def yolo(tmp_path):
    """Two splits, with a cat in each photo. It lacks its YAML."""
    save_photos(tmp_path / "set", ["images/train/a.jpg", "images/train/b.jpg", "images/val/c.jpg"])
    names = ("train/a", "train/b", "val/c")
    return save(tmp_path / "set", {f"labels/{name}.txt": f"0{BOX}" for name in names})


def trained_on(config):
    """Return the class of each photo's first box, by split, following Ultralytics' rules."""
    fields, found = yaml.safe_load(config.read_bytes()), {}
    for split in {"train", "val", "validation"} & fields.keys():
        entries = fields[split] if isinstance(fields[split], list) else [fields[split]]
        for place in (Path(fields.get("path") or config.parent, e).resolve() for e in entries):
            lines = place.read_text().splitlines() if place.is_file() else place.glob("*")
            for photo in (str(line).replace("./", f"{place.parent}/", 1) for line in lines):
                assert Path(photo).is_file()
                label = Path("/labels/".join(photo.rsplit("/images/", 1))).with_suffix(".txt")
                number = int(label.read_text().split()[0])
                found[split[:3], Path(photo).stem] = fields["names"][number]
    return found


@pytest.mark.parametrize("source", ["", "images"])
@pytest.mark.parametrize(
    ("name", "paths"),
    [
        ("data.yaml", "train: ../set/images/train\nval: ['../set/images/val']"),
        ("data.yaml", "train: ../images/train\nval: ../images/val"),
        ("data.yaml", "train: /content/x/images/train\nval: D:\\x\\images\\val"),
        ("data.yaml", "train: HERE/images/train\nvalidation:\n  - HERE/images/val"),
        ("data.yaml", "path: ../datasets/set  # root\ntrain: images/train\nval: images/val"),
        ("data.yaml", "train: lists/train.txt\nval: HERE/lists/val.txt"),
        ("cfg/data.yaml", "path: HERE\ntrain: images/train\nval: images/val"),
        ("cfg/data.yaml", "train: ../images/train\nval: ../images/val"),
        ("../elsewhere/my.yaml", "train: HERE/images/train\nval: HERE/images/val"),
    ],
)
def test_a_yolo_copy_leads_to_its_own_labels(yolo, tmp_path, source, name, paths):
    files = {
        name: paths.replace("HERE", str(yolo)) + "\nnames: [cat, dog]\n",
        "lists/train.txt": f"set/images/train/a.jpg\n{yolo}/images/train/b.jpg\n",
        "lists/val.txt": "./../images/val/c.jpg\n",
    }
    config = Path(os.path.normpath(save(yolo, files) / name))
    dataset, prefix = opened(config, yolo / source), "" if source else "images/"
    changes = {"train/a.jpg": swap("cat", "dog"), "train/b.jpg": LEFT_OUT}
    changes["val/c.jpg"] = swap("cat", "fox")
    dataset.write({prefix + photo: change for photo, change in changes.items()}, tmp_path / "out")
    [copied] = (tmp_path / "out").rglob("*.yaml")
    assert trained_on(copied) == {("tra", "a"): "dog", ("val", "c"): "fox"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("names: [cat, 010]\nnc: 2", 'names: [cat, 010, "fox"]\nnc: 3'),
        (
            "names:\r\n- cat\r\n- no  # é\r\nv: 1.10",
            'names:\r\n- cat\r\n- no  # é\r\n- "fox"\r\nv: 1.10',
        ),
        ("# CC BY\npath: .\nnames:\n  0: cat\n", '# CC BY\n\nnames:\n  0: cat\n  1: "fox"\n'),
        ("{path: ., names: {0: cat}}", '{path: "", names: {0: cat, 1: "fox"}}'),
        (
            "train: &t /x/images/val\nval: *t\nnames: [cat]",
            'train: &t "images/val"\nval: *t\nnames: [cat, "fox"]',
        ),
    ],
)
def test_the_yaml_is_edited_only_where_it_must_be(yolo, tmp_path, old, new):
    dataset = opened(save(yolo, {"data.yaml": old}) / "data.yaml", yolo)
    dataset.write({"images/val/c.jpg": swap("cat", "fox")}, tmp_path / "out")
    assert (tmp_path / "out/data.yaml").read_bytes().decode() == new


def test_a_yolo_copy_differs_in_one_number_and_has_no_stale_cache(yolo):
    pose = "0.0e+00 0.5 0.5 0.2 0.2 0.1 0.1 2\r\n\r\n 0 0.3 0.3 0.2 0.2 0.4 0.4 2"
    files = {"data.yaml": "kpt_shape: [1, 3]\nnames: [cat, dog]", "labels/val/c.txt": pose}
    before = contents(save(yolo, files | {"LICENSE": "CC BY", ".gitattributes": "*"}))
    save(yolo, {"labels/val.cache": "old", ".git/HEAD": "x", "work/retag.json": "{}"})
    dataset = opened(yolo, yolo / "images")
    box = dataset.boxes()[-1]
    assert box.rectangle == pytest.approx((0.2, 0.2, 0.4, 0.4))
    watched = dataset.files()
    dataset.write({box.photo: Correction({}, [], {box.key: "dog"})}, yolo / "fixed")
    edited = pose.replace("\n 0 ", "\n 1 ").encode()
    assert contents(yolo / "fixed") == before | {"labels/val/c.txt": edited}
    assert not (yolo / "fixed/labels/train/a.txt").samefile(yolo / "labels/train/a.txt")
    assert dataset.files() == watched


@pytest.mark.parametrize("config", ["data.yaml", "labels/train/classes.txt"])
def test_yolo_reads_every_split_and_no_predictions(yolo, config):
    save_photos(yolo, ["images/val/background.jpg"])
    predicted = {f"{top}/labels/background.txt": f"0{BOX}" for top in ("runs/detect", "guesses")}
    save(yolo, predicted | {config: "names: [cat]" if config == "data.yaml" else "cat"})
    found = labels(opened(yolo / config, yolo / "images"))
    assert found.pop("val/background.jpg") == set() and list(found.values()) == [{"cat"}] * 3


@pytest.mark.parametrize("form", FORMATS)
def test_a_photo_is_left_out_of_every_format(tmp_path, form):
    given = {"train/a.jpg": ["cat"], "train/b.jpg": ["no"], "val/c.jpg": ["no", "cat"]}
    save_photos(tmp_path / "set/images", given)
    dataset = opened(FORMATS[form][0](tmp_path / "set", given), tmp_path / "set/images")
    dataset.write({"train/b.jpg": LEFT_OUT}, tmp_path / "out")
    assert FORMATS[form][1](tmp_path / "out") == {"a": {"cat"}, "c": {"no", "cat"}}


def test_voc_keeps_its_encoding_and_its_other_files_and_its_lists_follow_one_box(tmp_path):
    box = "<object><name>猫</name><bndbox><xmin>{}</xmin><ymin>0</ymin><xmax>9</xmax><ymax>9</ymax></bndbox></object>"  # noqa: E501
    xml = (
        '<?xml version="1.0" encoding="gb2312"?>\r\n<annotation>\r\n<pose></pose>'
        f"<size><width>9</width><height>9</height></size>{box.format(1)}{box.format(2)}</annotation>"
    )
    root = save_photos(tmp_path / "set/JPEGImages", ["a 1.jpg", "a 2.jpg"])
    lists = {"train": "a 1\na 2\n", "猫_train": "a 1  1\na 2  1\n", "ñu_train": "a 1 -1\na 2 -1\n"}
    save(root.parent, {f"ImageSets/Main/{name}.txt": text for name, text in lists.items()})
    save(root.parent, {"labelmap.txt": "猫", "Annotations/a 1.xml": "", "Annotations/a 2.xml": ""})
    for path in root.parent.glob("Annotations/*"):
        path.write_bytes(xml.encode("gb2312"))
    dataset = opened(root.parent / "Annotations", root)
    assert dataset.read().dataset.splits == {"a 1.jpg": ["train"], "a 2.jpg": ["train"]}
    first = dataset.boxes()[0]
    changes = {"a 1.jpg": Correction({}, [], {first.key: "ñu"}), "a 2.jpg": LEFT_OUT}
    dataset.write(changes, tmp_path / "out")
    assert contents(tmp_path / "out") == {
        "Annotations/a 1.xml": xml.replace("猫", "&#241;u", 1).encode("gb2312"),
        "ImageSets/Main/train.txt": b"a 1\n",
        "ImageSets/Main/猫_train.txt": b"a 1  1\n",
        "ImageSets/Main/ñu_train.txt": b"a 1  1\n",
        "JPEGImages/a 1.jpg": b"a 1.jpg",
        "labelmap.txt": "猫".encode(),
    }


def test_roboflows_root_is_no_class_and_a_new_class_has_one_id_in_all_splits(tmp_path):
    root = save_photos(tmp_path / "set", ["train/a.jpg", "train/b.jpg", "valid/c.jpg"])
    categories = [{"id": 0, "name": "cat", "supercategory": "none"}]
    categories += [
        {"id": n, "name": c, "supercategory": "cat"} for n, c in [(1, "cat"), (2, "dog")]
    ]
    for split, images in {"train": {"a.jpg": 1, "b.jpg": 2}, "valid": {"c.jpg": 2}}.items():
        save(root, {f"{split}/_annotations.coco.json": coco_of(images, categories=categories)})
    dataset = opened(root, root)
    assert dataset.read().dataset.classes == ["cat", "dog"]
    new = {"train/a.jpg": swap("cat", "elk"), "train/b.jpg": swap("dog", "fox")}
    dataset.write(new | {"valid/c.jpg": swap("dog", "fox")}, tmp_path / "out")
    valid = json.loads((tmp_path / "out/valid/_annotations.coco.json").read_bytes())
    assert valid["categories"] == [*categories, {"id": 4, "name": "fox"}]


@pytest.mark.parametrize("above", ["", "train/", "archive/train/", "images/"])
def test_the_top_one_of_nested_folders_is_the_class(tmp_path, above):
    names = ["cat/day1/a.jpg", "cat/b.jpg", "dog/day1/a.jpg", "dog/train/c.jpg"]
    found = labels(class_folders(save_photos(tmp_path, [above + name for name in names])))
    assert found == {above + name: {name[:3]} for name in names}


def test_every_split_keeps_its_class_folders_and_the_other_files(tmp_path, caplog):
    names = [
        f"{split}/{name}/1.jpg" for split in ("train", "val") for name in ("ant", "cat", "elk")
    ]
    root = save_photos(tmp_path / "set", [*names, "train/cat/2.ppm", "val/ant/1.txt", "LICENSE"])
    changes = {"val/ant/1.jpg": swap("ant", "cat"), "val/cat/1.jpg": swap("cat", "fox")}
    changes |= {name: swap("elk", "moose", retired=["elk"]) for name in names if "elk" in name}
    class_folders(root).write(changes, out := tmp_path / "out")
    for split in ("train", "val"):
        assert sorted(p.name for p in (out / split).iterdir()) == ["ant", "cat", "fox", "moose"]
    assert sorted(contents(out).values()) == sorted(contents(root).values())
    assert (out / "val/cat/1_2.txt").read_text() == "val/ant/1.txt"
    assert "empty" in caplog.text and "train/fox, val/ant" in caplog.text


def test_a_caption_goes_with_its_photo_unless_another_shares_it(tmp_path):
    root = save_photos(tmp_path / "set", ["a.jpg", "a.png", "b.jpg", "c.jpg", "c.png"])
    save(root, {"a.txt": "cat", "b.txt": "cat", "c.txt": "cat"})
    changes = {"a.png": swap("cat", "dog"), "b.jpg": LEFT_OUT, "c.jpg": LEFT_OUT}
    captions(root).write(changes, tmp_path / "out")
    assert labels(captions(tmp_path / "out")) == {
        "a.jpg": {"cat"},
        "a.png": {"dog"},
        "c.png": {"cat"},
    }
    assert not (tmp_path / "out/b.txt").exists()


def test_a_table_in_each_split_names_the_photos_beside_it(tmp_path):
    root = save_photos(
        tmp_path / "set", ["test/0.jpg", "train/0.jpg", "train/1.jpg", "train/2.jpg"]
    )
    tables = {"train": "0.jpg,cat\n2.jpg,cat\n", "test": "0.jpg,dog\n"}
    save(
        root, {f"{name}/metadata.csv": f"file_name,label\n{rows}" for name, rows in tables.items()}
    )
    one = labels(opened(root / "train/metadata.csv", root))
    assert (one["train/0.jpg"], one["test/0.jpg"]) == ({"cat"}, set())
    assert labels(opened(root, root)) == one | {"test/0.jpg": {"dog"}}
    changes = {"test/0.jpg": swap("dog", "cat"), "train/1.jpg": Correction({}, ["dog"])}
    opened(root, root).write(changes | {"train/2.jpg": LEFT_OUT}, tmp_path / "out")
    wanted = contents(root) | {
        "train/metadata.csv": b"file_name,label\n0.jpg,cat\n1.jpg,dog\n",
        "test/metadata.csv": b"file_name,label\n0.jpg,cat\n",
    }
    del wanted["train/2.jpg"]
    assert contents(tmp_path / "out") == wanted


@pytest.mark.parametrize(
    ("old", "given", "new"),
    [
        (
            "ImageID,LabelName,Confidence\na,cat,1\na,dog,0e+00\na,elk,0.0\nb,cat,0\n",
            {"cat"},
            "ImageID,LabelName,Confidence\na,dog,1\na,elk,0.0\nb,cat,0\na,sea gull,1\n",
        ),
        (
            "image,labels\na,cat elk\nb,elk cat\nc,elk\nd,cat\ne,dog\n",
            {"cat", "elk"},
            'image,labels\na,"dog elk ""sea gull"""\nb,elk cat\nc,elk\nd,cat\ne,dog\n',
        ),
        (
            "image,labels\na,cat flap\nb,hot dog\nc,cat\nd,dog\n",
            {"cat flap"},
            'image,labels\na,"cat flap,sea gull"\nb,hot dog\nc,cat\nd,dog\n',
        ),
    ],
    ids=["Open Images", "Kaggle", "names with spaces"],
)
def test_a_table_is_read_and_written_as_its_source_means_it(tmp_path, old, given, new):
    save_photos(tmp_path, [f"{name}.jpg" for name in "abcd"])
    dataset = opened(save(tmp_path, {"t.csv": old}) / "t.csv", tmp_path)
    assert labels(dataset)["a.jpg"] == given
    dataset.write({"a.jpg": Correction({"cat": "dog"}, ["sea gull"])}, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == new
    assert "sea gull" in labels(opened(tmp_path / "out.csv", tmp_path))["a.jpg"]


def test_a_workbook_keeps_the_values_of_its_formulas(tmp_path):
    save_photos(tmp_path, ["a&b.jpg", "c.jpg"])
    book = openpyxl.Workbook()
    for row in [("photo", "label", "n"), ("c.jpg", "cat"), ('="a&b.jpg"', "cat", "=1+1")]:
        book.active.append(row)
    book.save(tmp_path / "bare.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "bare.xlsx") as old,
        zipfile.ZipFile(tmp_path / "t", "w") as new,
    ):
        for name in old.namelist():  # with the values, as Excel saves it
            text = old.read(name).decode().replace('<c r="A3">', '<c r="A3" t="str">')
            for value in ("a&amp;b.jpg", "2"):
                text = re.sub(r"<v ?/>|<v></v>", f"<v>{value}</v>", text, count=1)
            new.writestr(name, text)
    changes = {"a&b.jpg": swap("cat", "dog"), "c.jpg": LEFT_OUT}
    opened(tmp_path / "t", tmp_path).write(changes, out := tmp_path / "out.xlsx")
    assert list(openpyxl.load_workbook(out, data_only=True).active.values)[1:] == [
        ("a&b.jpg", "dog", 2)
    ]
    assert openpyxl.load_workbook(out).active["C2"].value == "=1+1"


@pytest.mark.parametrize("encoding", ["gbk", "cp1251", "cp1252"])
def test_an_encoding_that_is_not_declared_is_not_guessed(yolo, encoding):
    (yolo / "classes.txt").write_bytes("cat\n°§\n".encode(encoding))
    with pytest.raises(RetagError, match="line 2: the encoding is not UTF-8; save it as"):
        labels(opened(yolo / "classes.txt", yolo))
