"""From labels to suspects and back, through the commands and the Python call."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from labelformat import formats
from PIL import Image
from scipy import sparse, spatial, special

from retag import api
from retag.errors import RetagError, UsageError
from retag.methods.suspects.ranking import rank_errors
from tests import datasets
from tests.datasets import CLASSES, FORMATS, load_coco, save_coco, save_photos
from tests.helpers import REPOSITORY, SAMPLE, copy_scenes, read_scores, subjects, write_rows

NAMES = [f"{'val' if row % 5 == 0 else 'train'}/{row:03}.jpg" for row in range(120)]
FEATURES = subjects(len(NAMES), len(CLASSES), noise=0.6)[0]
TRUE = {name: [CLASSES[row % 4]] for row, name in enumerate(NAMES)}
GIVEN = TRUE | {NAMES[1]: ["cat"], NAMES[6]: ["sea/sky"]}


def run(folder, tags, features=FEATURES, names=NAMES, **settings):
    np.savez(folder / "f.npz", photos=names, features=features)
    root, work = save_photos(folder / "images", names), folder.parent / "work"
    api.run(root, work, tags=tags, features=folder / "f.npz", jobs=1, **settings)
    return work


@pytest.fixture(autouse=True)
def _known_probabilities(monkeypatch):
    """Suspects come from the distance to each class's mean, whatever the default method says."""

    def ranked(scores, given, **options):
        marks, features = given.toarray(), FEATURES[: len(scores)]
        distances = spatial.distance.cdist(features, (marks / marks.sum(0)).T @ features)
        return rank_errors(special.softmax(-2 * distances, axis=1), given, **options)

    monkeypatch.setattr("retag.pipeline.queries.suspects.rank_errors", ranked)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "set").mkdir()
    return tmp_path / "set"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """The work folder of the plain table of photo and tag."""
    folder = tmp_path_factory.mktemp("plain") / "set"
    folder.mkdir()
    datasets.long_frame(GIVEN, "tag").to_csv(folder / "t.csv", index=False)
    return run(folder, folder / "t.csv")


def test_the_planted_errors_come_first_with_what_they_should_be(retag, plain):
    found = json.loads(retag("suspects", "--work", plain, "--json", "--top", 2).stdout)
    assert {(s["photo"], s["kind"], s["given"], s["suggested"]) for s in found["suspects"]} == {
        (NAMES[1], "swap", "cat", "café table"),
        (NAMES[6], "swap", "sea/sky", "no"),
    }
    assert found["photos"] == 120 and not found["duplicates"]
    assert (
        found["expected_errors"] >= sum(suspect["probability"] for suspect in found["suspects"]) > 0
    )
    lines = retag("suspects", "--work", plain, "--top", 2).stdout.splitlines()
    assert lines[1].endswith("in the labels of 120 pictures.")
    assert {line.split()[2] for line in lines[4:6]} == {NAMES[1], NAMES[6]}


@pytest.mark.parametrize("form", ["coco", "yolo", "voc", "one-hot", "lists", "workbook"])
def test_every_format_gives_the_findings_of_the_plain_table(plain, folder, form):
    work = run(folder, FORMATS[form][0](folder, GIVEN))
    assert api.suspects(work, duplicates=False) == api.suspects(plain, duplicates=False) != []
    np.testing.assert_equal(read_scores(work), read_scores(plain))


@pytest.mark.parametrize("form", ["yolo", "voc"])
def test_boxes_that_labelformat_writes_go_in_and_it_reads_them_back(plain, folder, tmp_path, form):
    document = json.loads(save_coco(tmp_path, GIVEN).read_bytes())
    for image, name in zip(document["images"], NAMES, strict=True):
        image["file_name"] = name if form == "yolo" else image["file_name"]
    for section, key in (("categories", "id"), ("annotations", "category_id")):
        for entry in document[section]:
            entry[key] //= 3  # YOLO's classes are numbered without gaps
    (tmp_path / "coco.json").write_text(json.dumps(document))
    coco = formats.COCOObjectDetectionInput(tmp_path / "coco.json")
    if form == "yolo":
        formats.YOLOv8ObjectDetectionOutput(folder / "data.yaml", "train").save(coco)
    else:
        formats.PascalVOCObjectDetectionOutput(folder / "Annotations").save(coco)
    for name in NAMES:
        (folder / "images" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (64, 48)).save(folder / "images" / name)
    np.savez(tmp_path / "f.npz", photos=NAMES, features=FEATURES)
    work, out = tmp_path / "work", tmp_path / "out"
    api.run(folder / "images", work, tags=folder, features=tmp_path / "f.npz", jobs=1)
    assert api.suspects(work, duplicates=False) == api.suspects(plain, duplicates=False) != []

    answers = [("photo", "tag", "answer"), (NAMES[1], "café table", "yes")]
    api.read_answers(work, write_rows(tmp_path / "a.csv", answers))
    api.export_dataset(work, out, changes="reviewed")
    if form == "yolo":
        written = formats.YOLOv8ObjectDetectionInput(out / "data.yaml", "train")
    else:
        written = formats.PascalVOCObjectDetectionInput(out / "Annotations", ",".join(CLASSES))
    boxes = {label.image.filename[-7:]: label.objects for label in written.get_labels()}
    for name, labels in (GIVEN | {NAMES[1]: ["café table"]}).items():
        assert [box.category.name for box in boxes[name[-7:]]] == labels * 2
        assert boxes[name[-7:]][0].box.xmin == pytest.approx(datasets.BOX[0], abs=0.5)


def test_an_answer_ends_the_doubt_and_is_exported_as_a_whole_swap(retag, folder, tmp_path):
    work = run(folder, save_coco(folder, GIVEN))
    answers = [
        (NAMES[1], "café table", "yes"),
        (NAMES[6], "sea/sky", "no"),
        (NAMES[8], "cat", "no"),
    ]
    api.read_answers(work, write_rows(tmp_path / "a.csv", [("photo", "tag", "answer"), *answers]))
    out = tmp_path / "fixed.json"
    retag("export", "--work", work, "--dataset", out, "--changes", "reviewed")
    fixed = load_coco(out)
    wanted = {name[-7:-4]: set(labels) for name, labels in GIVEN.items()} | {"001": {"café table"}}
    assert fixed == wanted
    tasks = pd.read_csv(tmp_path / "fixed.todo.csv")
    assert set(tasks.photo) == {NAMES[1], NAMES[6], NAMES[8]}
    assert not {(s.photo, s.given) for s in api.suspects(work)} & {a[:2] for a in answers}

    assert (
        "does not write"
        in retag("export", "--work", work, "--dataset", folder / "coco.json", status=2).stderr
    )
    assert "is there already" in retag("export", "--work", work, "--dataset", out, status=2).stderr
    save_coco(folder, TRUE)
    assert "has changed" in retag("export", "--work", work, "--dataset", out, status=1).stderr


def test_class_folders_come_out_with_every_photo_in_one(retag, folder, tmp_path):
    names = [f"{labels[0].replace('/', '-')}/{name[-7:]}" for name, labels in GIVEN.items()]
    work = run(folder, None, names=names, tags_from="folders")
    for changes in ("reviewed", "all"):
        retag("export", "--work", work, "--dataset", tmp_path / changes, "--changes", changes)
        exported = [
            path.relative_to(tmp_path / changes) for path in (tmp_path / changes).glob("*/*")
        ]
        assert sorted(path.name for path in exported) == sorted(name[-7:] for name in names)
        moved = {path.as_posix() for path in exported} - set(names)
        assert moved <= ({"café table/001.jpg", "no/006.jpg"} if changes == "all" else set())


def test_copies_are_listed_with_their_labels_and_splits(folder):
    features = FEATURES.copy()
    for copy, original in ((1, 9), (5, 13), (2, 14)):
        features[copy] = features[original] + 0.01
    found = api.suspects(run(folder, save_coco(folder, GIVEN), features)).duplicates
    assert found == [
        ([NAMES[1], NAMES[9]], [["cat"], ["café table"]], [["train"]] * 2, True, False),
        ([NAMES[2], NAMES[14]], [["no"]] * 2, [["train"]] * 2, False, False),
        ([NAMES[13], NAMES[5]], [["café table"]] * 2, [["train"], ["val"]], False, True),
    ]


def test_pixels_decide_what_is_a_copy_and_the_report_shows_it(retag, folder, tmp_path):
    features = FEATURES.copy()
    features[[1, 6]] = features[[9, 14]] + 0.01
    work = run(folder, save_coco(folder, GIVEN), features)
    scenes = sorted((SAMPLE / "photos").iterdir())
    for row, scene in ((9, 0), (6, 1), (14, 2)):
        shutil.copy(scenes[scene], folder / "images" / NAMES[row])
    copy = Image.open(scenes[0]).transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    copy.resize((90, 70), box=(4, 4, copy.width - 4, copy.height - 4)).save(
        folder / "images" / NAMES[1]
    )
    assert [group.photos for group in api.suspects(work).duplicates] == [[NAMES[1], NAMES[9]]]
    page = api.report(work).read_text()
    suspects, _, duplicates = page.partition("Likeliest errors")[2].partition("Near-identical")
    assert f'alt="{NAMES[6]}"' in suspects and f'alt="{NAMES[9]}"' in duplicates


def test_a_method_without_probabilities_is_refused(retag, folder):
    work = run(folder, save_coco(folder, GIVEN), method="tagvote")
    assert "no probabilities" in retag("suspects", "--work", work, status=2).stderr


NUMBERS = [CLASSES.index(label) for [label] in GIVEN.values()]
MATRIX = np.eye(4, dtype=int)[NUMBERS]


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (GIVEN, {"embeddings": dict(zip(NAMES, FEATURES, strict=True))}),
        (datasets.long_frame(GIVEN), {}),
        (datasets.list_frame(GIVEN, np.array).assign(vector=list(FEATURES)), {}),
        (datasets.one_hot_frame(GIVEN).astype(bool), {}),
        (pd.Series(NUMBERS, NAMES), {"classes": CLASSES}),
        (sparse.csr_array(MATRIX), {"photos": NAMES, "classes": CLASSES}),
    ],
    ids=["dict", "long", "lists", "one-hot", "series", "matrix"],
)
def test_the_python_call_finds_what_the_commands_find(plain, labels, options):
    found = api.check_labels(labels, **{"embeddings": FEATURES} | options, duplicates=False, jobs=1)
    table, wanted = pd.DataFrame(found), api.suspects(plain, duplicates=False).to_pandas()
    pd.testing.assert_frame_equal(
        table.drop(columns="rivals"), wanted.drop(columns="rivals"), atol=1e-4
    )


def test_the_python_call_answers_in_the_callers_terms_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    found = api.check_labels(np.array(NUMBERS), embeddings=FEATURES, jobs=1)
    assert {suspect[:4] for suspect in found[:2]} == {(1, "swap", 0, 1), (6, "swap", 3, 2)}
    assert not list(tmp_path.iterdir())


def test_the_python_call_reads_photos_by_their_paths(tmp_path):
    paths = sorted((SAMPLE / "photos").iterdir())[:12]
    paths.append(shutil.copy(paths[0], tmp_path / paths[0].name))
    found = api.check_labels(["a", "b", "a"] * 4 + ["b"], paths, jobs=1)
    assert found.photos == 13 and [group.photos for group in found.duplicates] == [
        [paths[0], paths[12]]
    ]


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ("labels.csv", {}, "must be a DataFrame"),
        ([[], []], {}, "holds no label"),
        (["a", "b"], {}, "give the paths of the `photos`"),
        (["a", "b"], {"photos": ["x.jpg"]}, "1 `photos` and 2 rows"),
        ({"x.jpg": "a"}, {}, "not there: x.jpg"),
        (["a", "b"], {"embeddings": np.ones((3, 4))}, "a row for each of the 2 photos"),
        (["a", "b"], {"embeddings": [[1, 2], [1, np.nan]]}, "row of 1 in `embeddings` holds"),
        (np.full((2, 3), 0.5), {}, "only 0 and 1"),
        (MATRIX, {"classes": ["a"]}, "4 columns and `classes` 1"),
        ([0, 2], {"classes": ["a", "b"]}, "none for the label 2"),
        (pd.DataFrame({"x": ["a"], "y": ["b"]}), {}, "needs a column `label`"),
    ],
)
def test_the_python_call_says_what_is_wrong_with_its_arguments(labels, options, message):
    with pytest.raises((UsageError, RetagError), match=message):
        api.check_labels(labels, **options)


def test_a_renamed_class_keeps_its_boxes(folder, tmp_path):
    work = run(folder, save_coco(folder, TRUE))
    plan = [("keyword", "action", "into"), ("no", "rename", "nose"), ("sea/sky", "merge", "cat")]
    api.apply_tidy_plan(work, write_rows(tmp_path / "plan.csv", plan))
    api.export_dataset(work, tmp_path / "out.json", changes="reviewed")
    renamed = {"no": "nose", "sea/sky": "cat"}
    wanted = {name[-7:-4]: {renamed.get(label, label)} for name, [label] in TRUE.items()}
    assert load_coco(tmp_path / "out.json") == wanted


def test_the_manuals_example_runs_as_it_is_written(tmp_path, monkeypatch, capsys):
    manual = (REPOSITORY / "docs/suspects.md").read_text()
    copy_scenes(tmp_path / "sample_data", 12)
    (tmp_path / "sample_data/owner.csv").rename(tmp_path / "sample_data/tags.csv")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "retag.pipeline.queries.suspects.rank_errors",
        lambda scores, given, **options: rank_errors(np.full(scores.shape, 0.3), given, **options),
    )
    exec(re.findall(r"```python\n(.*?)```", manual, re.S)[0], {})
    table, _, estimate = capsys.readouterr().out.strip().rpartition("\n")
    assert "photos/scene0" in table and re.fullmatch(r"about \d+ errors", estimate)


def test_a_photo_without_a_class_lacks_one_if_any_rival_is_true(folder, monkeypatch):
    def ranked(scores, given, **options):
        return rank_errors(np.where(given.sum(1)[:, None], given.toarray(), 0.2), given, **options)

    monkeypatch.setattr("retag.pipeline.queries.suspects.rank_errors", ranked)
    [suspect] = api.suspects(run(folder, save_coco(folder, TRUE | {NAMES[3]: []})))
    assert suspect[:3] == (NAMES[3], "missing", None) and suspect.probability == pytest.approx(0.6)
    assert list(suspect.rivals.values()) == pytest.approx([0.2] * 3)
