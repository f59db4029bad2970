"""Each format goes in and comes out, with all but the corrected labels as it was."""

import json

import openpyxl
import pytest
import yaml

from retag.errors import RetagError, UsageError
from retag.sources.corrections import Correction, Task
from retag.sources.datasets import open_dataset
from retag.sources.datasets.captions import Captions
from retag.sources.datasets.folders import ClassFolders
from retag.sources.datasets.hints import label_hints
from retag.sources.folder import find_photos
from tests.datasets import FORMATS, load_yolo, save_coco, save_photos, save_voc, save_yolo
from tests.drawn import contents

LABELS = {
    "train/a.jpg": ["cat", "café table"],
    "train/b.png": ["no"],
    "train/c.jpg": [],
    "val/d.jpg": ["sea/sky", "cat"],
}
CORRECTIONS = {
    "train/a.jpg": Correction({"cat": "no"}, []),
    "train/b.png": Correction({"no": None}, []),
    "train/c.jpg": Correction({}, ["café table", "cat"]),
}


@pytest.fixture
def folder(tmp_path):
    save_photos(tmp_path / "set/images", LABELS)
    return tmp_path / "set"


def opened(path, root, are_classes=None, source=open_dataset):
    return source(path, root, [photo.name for photo in find_photos(root)], are_classes)


def class_folders(root):
    return opened(root, root, source=ClassFolders)


def captions(root):
    return opened(root, root, source=Captions)


def labels(dataset):
    return {name: {k.text for k in given} for name, given in dataset.read().keywords.items()}


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


@pytest.mark.parametrize("form", FORMATS)
def test_a_format_goes_in_and_comes_out(folder, tmp_path, form):
    save_as, load = FORMATS[form]
    dataset = opened(save_as(folder, LABELS), folder / "images")
    assert labels(dataset) == {name: set(given) for name, given in LABELS.items()}
    info = dataset.read().dataset
    assert info.classes == ["café table", "cat", "no", "sea/sky"]
    assert not info.one_each and not info.unlisted

    before = contents(folder)
    tasks = dataset.write(CORRECTIONS, tmp_path / "out")
    has_boxes = form in ("coco", "yolo", "voc")
    assert load(tmp_path / "out") == {
        "a": {"no", "café table"},
        "b": set(),
        "c": set() if has_boxes else {"café table", "cat"},
        "d": {"sea/sky", "cat"},
    }
    assert sorted(tasks) == has_boxes * [
        Task("train/a.jpg", "no", "check the relabelled boxes"),
        Task("train/c.jpg", "café table", "draw a box"),
        Task("train/c.jpg", "cat", "draw a box"),
    ]
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("form", "sides"),
    [
        ("coco", (12.5 / 64, 3 / 48, 52.5 / 64, 24.25 / 48)),
        ("yolo", (0.45, 0.15, 0.55, 0.35)),
        ("voc", (1 / 64, 2 / 48, 30 / 64, 40 / 48)),
    ],
)
def test_one_box_changes_its_class_and_keeps_its_key(folder, tmp_path, form, sides):
    given = {"train/a.jpg": ["cat", "cat", "no"], "val/d.jpg": ["cat"]}
    path = FORMATS[form][0](folder, given)
    dataset = opened(path, folder / "images")
    boxes = dataset.boxes()
    assert [box.label for box in boxes] == [c for photo in given for c in given[photo] * 2]
    assert boxes[-1].photo == "val/d.jpg"
    assert boxes[-1].rectangle == pytest.approx(sides)
    out = tmp_path / "out"
    assert dataset.write({"train/a.jpg": Correction({}, [], {boxes[1].key: "no"})}, out) == []
    copy = opened(out, out / "images" if form == "yolo" else folder / "images")
    assert copy.boxes() == [boxes[0], boxes[1]._replace(label="no"), *boxes[2:]]


def test_coco_keeps_all_else_whole(folder, tmp_path):
    path = save_coco(folder, LABELS)
    opened(path, folder / "images").write(CORRECTIONS, tmp_path / "out.json")
    wanted = json.loads(path.read_bytes())
    wanted["annotations"] = [
        box | {"category_id": 7} if (box["image_id"], box["category_id"]) == (0, 1) else box
        for box in wanted["annotations"]
        if box["image_id"] != 7
    ]
    assert json.loads((tmp_path / "out.json").read_bytes()) == wanted


def coco_of(images, /, **more):
    """Labels without boxes. `images` has the class number of each file."""
    document = {
        "images": [{"id": n, "file_name": name} for n, name in enumerate(images)],
        "categories": [{"id": n, "name": name} for n, name in enumerate(["crane", "Crane", "dog"])],
        "annotations": [
            {"id": n, "image_id": n, "category_id": kind} for n, kind in enumerate(images.values())
        ],
    }
    return json.dumps(document | more)


def test_coco_files_of_two_splits_may_use_the_same_names(tmp_path):
    root = save_photos(tmp_path / "set", ["train2017/1.jpg", "val2017/1.jpg", "test2017/2.jpg"])
    files = {
        "annotations/instances_train2017.json": coco_of({"1.jpg": 0}),
        "annotations/instances_val2017.json": coco_of({"1.jpg": 1}),
        "annotations/captions_val2017.json": '{"images": [{"id": 1}], "annotations": []}',
    }
    dataset = opened(save(root, files), root)
    assert labels(dataset) == {
        "train2017/1.jpg": {"crane (0)"},
        "val2017/1.jpg": {"Crane (1)"},
        "test2017/2.jpg": set(),
    }
    info = dataset.read().dataset
    assert info.unlisted == ["test2017/2.jpg"] and "dog" in info.classes
    assert info.splits == {"train2017/1.jpg": ["train"], "val2017/1.jpg": ["val"]}
    added = {"val2017/1.jpg": Correction({}, ["dog", "fox"])}
    assert dataset.write(added, out := tmp_path / "out") == []  # there are no boxes to draw
    assert labels(opened(out, out))["val2017/1.jpg"] == {"Crane (1)", "dog", "fox"}


def test_the_labels_of_one_split_never_go_to_a_namesake_in_another(tmp_path):
    given = {"train/1.jpg": ["cat"], "train/2.jpg": ["cat"], "val/1.jpg": ["no"], "val/2.jpg": []}
    save_photos(tmp_path / "images", given)
    dataset = opened(save_yolo(tmp_path, given), tmp_path / "images/val")
    assert labels(dataset) == {"1.jpg": {"no"}, "2.jpg": set()}


def test_a_copy_of_a_yolo_data_set_no_longer_leads_to_the_original(folder, tmp_path):
    opened(save_yolo(folder, LABELS), folder / "images").write(CORRECTIONS, tmp_path / "o")
    assert "path" not in yaml.safe_load((tmp_path / "o/data.yaml").read_bytes())
    assert (tmp_path / "o/labels/train/a.txt").read_text() == "".join(
        f"{number} 0.5 0.25 0.1 2e-1\n" for number in (2, 1, 2, 1)
    )


@pytest.mark.parametrize(
    ("tags", "source", "files"),
    [
        (
            "",
            "",
            {"data.yaml": "train: ../train/images\nnames: [no, 007]", "train/labels/a.txt": 1},
        ),
        (
            "x.yml",
            "train",
            {"x.yml": "path: /gone\nnames: {0: no, 1: 007}", "train/labels/a.txt": 1},
        ),
        (
            "obj.names",
            "",
            {"obj.names": "no\r\n007\r\n", "train/images/a.txt": 1, "train.txt": "a"},
        ),
        (
            "train/labels",
            "train/images",
            {"train/labels/classes.txt": "no\n007", "train/labels/a.txt": 1},
        ),
    ],
    ids=["Roboflow", "from another machine", "Darknet", "labelImg"],
)
def test_yolo_is_read_as_its_tools_lay_it_out(tmp_path, tags, source, files):
    outline = "\ufeff1.0 0.1 0.2 0.3 0.4 0.5 0.6\r\n\r\n"
    save(tmp_path, {name: outline if text == 1 else text for name, text in files.items()})
    save_photos(tmp_path, ["train/images/a.jpg", "train/images/b.jpg"])
    dataset = opened(tmp_path / tags, tmp_path / source)
    assert list(labels(dataset).values()) == [{"007"}, set()]
    assert dataset.read().dataset.classes == ["007", "no"]


def test_yolo_takes_splits_from_lists_and_a_new_class_gets_a_number(folder, tmp_path):
    path = save_yolo(folder, LABELS)
    dataset = opened(path, folder / "images")
    dataset.write({"train/b.png": Correction({"no": "fox"}, [])}, tmp_path / "out")
    assert load_yolo(tmp_path / "out")["b"] == {"fox"}
    lists = {"train.txt": "./images/train/a.jpg\n", "val.txt": f"{folder}/images/train/a.jpg\n"}
    save(folder, lists | {"data.yaml": "train: train.txt\nval: val.txt\nnc: 4"})
    dataset = opened(path, folder / "images")
    assert dataset.read().dataset.splits == {"train/a.jpg": ["train", "val"]}
    dataset.write({}, tmp_path / "copy")
    assert (tmp_path / "copy/val.txt").read_text() == f"{tmp_path}/copy/images/train/a.jpg\n"


def test_voc_keeps_all_else_whole_and_its_image_sets_follow(folder, tmp_path):
    save_voc(folder, LABELS)
    sets = {
        "train": "a\nb\n",
        "val": "d\n",
        "cat_train": "a  1\nb -1\n",
        "no_train": "a -1\nb  0\n",
    }
    save(folder, {f"ImageSets/Main/{name}.txt": text for name, text in sets.items()})
    dataset = opened(folder, folder / "images")
    assert dataset.read().dataset.splits["val/d.jpg"] == ["val"]
    dataset.write(CORRECTIONS, tmp_path / "out")
    old, new = contents(folder), contents(tmp_path / "out")
    assert new.pop("Annotations/b.xml").count(b"<object>") == 0 and old.pop("Annotations/b.xml")
    a = old["Annotations/a.xml"].replace(b">cat<", b">no<").replace(b"&#233;", "é".encode())
    assert new == old | {
        "Annotations/a.xml": a,
        "ImageSets/Main/cat_train.txt": b"a -1\nb -1\n",
        "ImageSets/Main/no_train.txt": b"a  1\nb -1\n",
    }


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"t.json": coco_of({"a.jpg": 0})[:-9]}, r"t.json, line 1, column \d+: the JSON is broken"),
        ({"t.json": coco_of({"a.jpg": 0, "d.jpg": 9})}, r"annotations\[1\]: .* category .* id 9"),
        ({"t.json": coco_of({"a.jpg": [0]})}, r"annotations\[0\]: there is no category"),
        ({"t.json": coco_of({"a.jpg": 0}, annotations=[{"id": 1}])}, r"annotations\[0\]: it needs"),
        ({"t.json": coco_of({}, images=[{"id": 1}])}, r"images\[0\]: it needs an `id` and a `file"),
        ({"t.json": coco_of({"a.jpg": 0}, categories=None)}, "has no list `categories`"),
        ({"t.json": coco_of({"z.jpg": 0})}, "none of the photos .* such as z.jpg"),
        ({"t.yaml": "names: [a\nb: c"}, "t.yaml, line 2: the YAML is broken"),
        ({"t.yaml": "train: images"}, "t.yaml needs `names`"),
        ({"t.yaml": "names: [a]"}, "t.yaml has no labels"),
        (
            {"t.yaml": "nc: 2", "labels/a.txt": "0 1 1 1 1\n2 1 1 1 1"},
            "a.txt, line 2: .* no class 2",
        ),
        ({"t.yaml": "nc: 2", "labels/a.txt": "cat 1 1 1 1"}, "a.txt, line 1: expected the number"),
        ({"v/a.xml": "<annotation>\n<object></annotation>"}, "a.xml: .* line 2"),
        ({"v/a.xml": "<annotation><object/></annotation>"}, "a.xml: object 1 needs a <name>"),
        ({"v/notes.md": ""}, "holds no data set"),
        ({"t.csv": "photo,labels\na.jpg,[]\nb.jpg,\"['a', 'b\""}, "line 3: the list is not closed"),
        ({"t.csv": "photo,labels\na.jpg,['a' ... 'b']"}, "line 2: the list is cut short"),
        ({"t.csv": "photo,a,b\n" + "a.jpg,0,1\n" * 5 + "b.jpg,1,2"}, "line 7: the column 'b' must"),
        ({"t.csv": "photo,a,b\na.jpg,0,1\nc.jpg,1,0\nb.jpg,1,n/a"}, "line 4: the column 'b' must"),
        ({"t.csv": "a.jpg,0,1\nb.jpg,1,0"}, "names the class of each column"),
    ],
)
def test_a_broken_data_set_gets_a_line_that_names_the_place(folder, files, message):
    path = save(folder, files) / next(iter(files)).partition("/")[0]
    with pytest.raises(RetagError, match=message):
        labels(opened(path, folder / "images"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            'Title\r\n\r\nphoto;split;tag;by\r\n"a.jpg";train;-1;Al\r\na.jpg;train;cat;Bo\r\nd.jpg;val;x;Al',
            'Title\r\n\r\nphoto;split;tag;by\r\n"a.jpg";train;-1;Al\r\na.jpg;train;no;Bo\r\nd.jpg;val;x;Al'
            "\r\na.jpg;train;'=new;\r\n",
        ),
        ("photo,tags\na.jpg,cat|x\n", "photo,tags\na.jpg,no|x|=new\n"),
        ("photo,tags\na.jpg,x,cat\n", 'photo,tags\na.jpg,"x,no,=new"\n'),
        ("photo,tag1,tag2\na.jpg,cat\n", "photo,tag1,tag2\na.jpg,no,'=new\n"),
        ("photo,labels\na.jpg,['x', 'cat']\n", "photo,labels\na.jpg,\"['x', 'no', '=new']\"\n"),
        (
            "photo,cat,no,=new\na.jpg,True,False,False\n",
            "photo,cat,no,=new\na.jpg,False,True,True\n",
        ),
        (
            "file,class,xmin\na.jpg,cat,5\na.jpg,cat,7\n",
            "file,class,xmin\na.jpg,no,5\na.jpg,no,7\n",
        ),
        (
            '{"photo": "a.jpg", "tags": [3, "cat"]}',
            '{"photo": "a.jpg", "tags": [3, "no", "=new"]}\n',
        ),
    ],
)
def test_a_table_keeps_its_form(folder, tmp_path, old, new):
    dataset = opened(save(folder, {"t": old}) / "t", folder / "images")
    dataset.write({"train/a.jpg": Correction({"cat": "no"}, ["=new"])}, tmp_path / "out")
    assert (tmp_path / "out").read_bytes().decode() == new


def test_a_workbook_keeps_its_numbers_formulas_and_other_sheets(folder, tmp_path):
    book = openpyxl.Workbook()
    for row in [("photo", "label"), ("a.jpg", 1), ("a.jpg", 2), ("d.jpg", 2, "=LEN(A4)")]:
        book.active.append(row)
    book.active["C1"], book.create_sheet("notes")["A1"] = "length", "kept"
    book.save(folder / "t.xlsx")
    changes = {"train/a.jpg": Correction({"2": None}, []), "val/d.jpg": Correction({"2": "1"}, [])}
    opened(folder / "t.xlsx", folder / "images").write(changes, tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert list(book.active.values)[1:] == [("a.jpg", 1, None), ("d.jpg", 1, "=LEN(A3)")]
    assert book["notes"]["A1"].value == "kept"


@pytest.mark.parametrize(
    ("heading", "more", "option", "are_classes"),
    [
        ("tag", "", None, True),
        ("tag", "", False, False),
        ("tag", "0.jpg,nikon", None, False),
        ("tag", "0.jpg,nikon", True, True),
        ("class", "0.jpg,people/rider", None, True),
    ],
)
def test_a_tables_tags_are_classes_by_their_heading_or_if_each_photo_has_one(
    tmp_path, heading, more, option, are_classes
):
    save_photos(tmp_path, [*(f"{n}.jpg" for n in range(12)), "test/x.jpg"])
    rows = [f"photo,{heading}", *(f"{n}.jpg,tag{n % 2}" for n in range(12)), more]
    found = opened(save(tmp_path, {"t": "\n".join(rows)}) / "t", tmp_path, option).read()
    assert bool(found.dataset) == are_classes
    if are_classes:
        assert (found.dataset.one_each, found.dataset.unlisted) == (not more, ["test/x.jpg"])
        assert not any(keyword.role for keyword in found.keywords["0.jpg"])


def test_classes_that_differ_only_in_spelling_are_named(folder, caplog):
    save(folder, {"t": "photo,label\na.jpg,cat\nb.png,cat.\nc.jpg,ｃａｔ\nd.jpg,cats"})
    assert len(opened(folder / "t", folder / "images").read().dataset.classes) == 4
    assert "differs: 'cat' and 'cat.' and 'ｃａｔ'. " in caplog.text


def test_a_photos_folder_is_its_class_and_a_swap_moves_it(tmp_path):
    names = ["train/bus/1.jpg", "train/train/1.jpg", "train/van/images/1.jpg", "val/Bus/1.jpg"]
    dataset = class_folders(save_photos(tmp_path / "set", [*names, "test/1.jpg"]))
    found = labels(dataset)
    assert [found[name] for name in names] == [{"bus"}, {"train"}, {"van"}, {"Bus"}]
    assert dataset.read().dataset[:4] == (["bus", "train", "van"], True, {}, ["test/1.jpg"])
    before, swap = contents(dataset.root), {"train/train/1.jpg": Correction({"train": "bus"}, [])}
    with pytest.raises(UsageError, match="is inside"):
        dataset.write(swap, dataset.root / "fixed")
    dataset.write(swap, tmp_path / "out")
    assert contents(dataset.root) == before
    before["train/bus/1_2.jpg"] = before.pop("train/train/1.jpg")
    assert contents(tmp_path / "out") == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "set"]


def test_captions_keep_their_order_and_separator(folder, tmp_path):
    files = {"train/a.txt": "cat,hay\xa0bale\n", "train/b.png.TXT": "no\r\nsky\r\nsea"}
    dataset = captions(save(folder / "images", files))
    assert list(labels(dataset).values()) == [
        {"cat", "hay bale"},
        {"no", "sky", "sea"},
        set(),
        set(),
    ]
    dataset.write(CORRECTIONS, tmp_path / "out")
    assert contents(tmp_path / "out") == contents(dataset.root) | {
        "train/a.txt": b"no,hay bale\n",
        "train/b.png.TXT": b"sky\r\nsea",
        "train/c.txt": "café table, cat".encode(),
    }


def test_a_link_to_a_folder_of_the_data_set_hides_no_caption(tmp_path):
    save(save_photos(tmp_path, ["real/a.jpg", "b.jpg"]), {"real/a.txt": "cat", "b.txt": "dog"})
    (tmp_path / "alias").symlink_to("real")
    assert labels(captions(tmp_path)) == {"b.jpg": {"dog"}, "real/a.jpg": {"cat"}}


@pytest.mark.parametrize("target", ["annotations", "yolo"])
def test_yolo_follows_a_link_to_one_splits_labels(folder, tmp_path, target):
    config = save_yolo(folder, LABELS)
    (folder / "labels/val").rename(folder / target)
    (folder / "labels/val").symlink_to(f"../{target}")
    dataset = opened(config, folder / "images")
    assert labels(dataset) == {name: set(given) for name, given in LABELS.items()}
    dataset.write({"val/d.jpg": Correction({"cat": "no"}, [])}, tmp_path / "out")
    assert load_yolo(tmp_path / "out")["d"] == {"sea/sky", "no"}
    assert load_yolo(folder)["d"] == {"sea/sky", "cat"}


def test_a_json_record_with_a_confidence_of_zero_is_no_label(folder, tmp_path):
    rows = [("a", "dog", 0), ("a", "cat", 1), ("a", "elk", 0.0), ("d", "cat", 0)]
    records = [dict(zip(("ImageID", "LabelName", "Confidence"), row, strict=True)) for row in rows]
    dataset = opened(save(folder, {"t.json": json.dumps(records)}) / "t.json", folder / "images")
    assert (labels(dataset)["train/a.jpg"], labels(dataset)["val/d.jpg"]) == ({"cat"}, set())
    changes = {"train/a.jpg": Correction({"cat": "dog"}, []), "val/d.jpg": Correction({}, ["elk"])}
    dataset.write(changes, tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_bytes()) == [
        records[1] | {"LabelName": "dog"},
        *records[2:],
        {"ImageID": "d", "LabelName": "elk"},
    ]


def test_a_json_record_may_leave_out_its_empty_list_as_exiftool_does(folder, tmp_path):
    records = [{"SourceFile": "val/d.jpg"}, {"SourceFile": "train/a.jpg", "Subject": ["cat"]}]
    dataset = opened(save(folder, {"t.json": json.dumps(records)}) / "t.json", folder / "images")
    assert (labels(dataset)["train/a.jpg"], labels(dataset)["val/d.jpg"]) == ({"cat"}, set())
    for photo, expected in (
        ("train/a.jpg", [records[0], records[1] | {"Subject": ["cat", "elk"]}]),
        ("val/d.jpg", [records[0] | {"Subject": ["elk"]}, records[1]]),
    ):
        dataset.write({photo: Correction({}, ["elk"])}, tmp_path / "out.json")
        assert json.loads((tmp_path / "out.json").read_bytes()) == expected


def test_a_table_with_no_records_takes_the_first_ones(folder, tmp_path):
    dataset = opened(save(folder, {"t.json": "[]"}) / "t.json", folder / "images")
    dataset.write({"val/d.jpg": Correction({}, ["cat"])}, tmp_path / "out")
    assert json.loads((tmp_path / "out").read_bytes()) == [{"photo": "val/d.jpg", "tags": ["cat"]}]


@pytest.mark.parametrize("form", ["coco", "yolo", "voc", "one-hot", "workbook"])
def test_a_hint_names_the_labels_beside_the_photos(folder, form):
    assert label_hints(folder / "images", list(LABELS)) == []
    path = FORMATS[form][0](folder, LABELS)
    [hint] = label_hints(folder / "images", list(LABELS))
    assert hint.endswith(f"--tags {path}")


def test_a_hint_names_captions_and_folders(tmp_path):
    names = ["cat/a.jpg", "dog/b.jpg"]
    [hint] = label_hints(save_photos(tmp_path, names), names)
    assert hint.endswith("--tags-from folders")
    [hint] = label_hints(save(tmp_path, {"cat/a.txt": "cat, sofa"}), names)
    assert hint.endswith("--tags-from captions")
