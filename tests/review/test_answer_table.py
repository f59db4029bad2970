import shutil

import pytest

from retag import api
from retag.errors import RetagError
from retag.workdir.artifacts.features import Features
from retag.workdir.history.rulings import Ruling, list_rulings, set_rulings
from retag.workdir.history.verdicts import Verdict, read_verdicts
from retag.workdir.work import Work
from tests.helpers import plant, read_table, record_verdicts


def answer(work, photo, tag, present, manner="seen"):
    with Work.reading(work).open(Features) as features:
        record_verdicts(work, [Verdict(photo, features.digests()[photo], tag, present)], manner)


def said(work, teaching=False):
    return [(v.photo, v.tag, v.present) for v in read_verdicts(work, teaching)]


@pytest.fixture
def work(retag, tmp_path):
    retag("run", *plant(tmp_path / "source").arguments, "--work", tmp_path / "work")
    return tmp_path / "work"


def test_answers_reach_another_folder_where_the_photos_have_other_names(retag, library, tmp_path):
    pictures, work = library
    other, table = shutil.copytree(work, tmp_path / "other"), tmp_path / "answers.csv"
    answer(work, "scene001.jpg", "=clouds()", True)
    answer(work, "scene002.jpg", 'sea, "calm"', False, "bulk")
    set_rulings(work, [Ruling("=clouds()", "never"), Ruling("sun", "kind", "place")])
    retag("answers", "--work", work, "--out", table)
    assert ",=clouds()" not in table.read_text()

    (pictures / "scene001.jpg").rename(pictures / "first.jpg")
    api.run(None, other)
    assert "New answers: 2" in retag("answers", "--work", other, "--read", table).stdout
    assert said(other) == [("first.jpg", "=clouds()", True), ("scene002.jpg", 'sea, "calm"', False)]
    assert said(other, teaching=True) == said(other)[:1]
    assert list_rulings(other) == list_rulings(work)
    assert api.read_answers(other, table) == (0, 0, 0, [])


@pytest.mark.parametrize(
    "text",
    [
        "photo,tag,answer\np00001.jpg,tag0,yes\np00002.jpg,tag1,no\n",
        "My answers\r\n\r\nAnswer;Photo;TAG\r\nYES;P00001.JPG;tag0\r\n;;\r\nNo;p00002;tag1\r\n",
        "\ufeffphoto\ttag\tanswer\np00001.jpg\ttag0\tTRUE\np00002.jpg\ttag1\t0\np00003.jpg\ttag1\n",
    ],
)
def test_a_table_is_read_as_people_save_it(work, tmp_path, text):
    (tmp_path / "table.csv").write_text(text, encoding="utf-8")
    api.read_answers(work, tmp_path / "table.csv")
    assert said(work) == [("p00001.jpg", "tag0", True), ("p00002.jpg", "tag1", False)]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("p00002.jpg,tag0,maybe", "yes or no, not maybe"),
        ("p00001.jpg,TAG0,no", "both yes and no"),
        ("p00002.jpg,,yes", "needs a name"),
        (",tag0,yes", "a ruling is one of"),
    ],
)
def test_one_bad_row_is_named_and_nothing_is_read(retag, work, tmp_path, rows, cause):
    (tmp_path / "table.csv").write_text(f"photo,tag,answer\np00001.jpg,tag0,yes\n{rows}\n")
    refusal = retag("answers", "--work", work, "--read", tmp_path / "table.csv", status=1)
    assert cause in refusal.stderr and not said(work)


def test_an_answer_is_kept_for_a_photo_that_is_not_there(work, tmp_path):
    (tmp_path / "table.csv").write_text("photo,tag,answer\naway.jpg,tag0,yes\n")
    assert api.read_answers(work, tmp_path / "table.csv").absent == ["away.jpg"]
    assert said(work) == [("away.jpg", "tag0", True)]


def test_an_answer_stays_with_its_photo_while_only_a_backup_is_there(library, tmp_path):
    pictures, work = library
    (pictures / "backup").mkdir()
    shutil.copy(pictures / "scene001.jpg", pictures / "backup")
    api.run(None, work)
    answer(work, "scene001.jpg", "=clouds()", True)
    (pictures / "scene001.jpg").rename(tmp_path / "away.jpg")
    api.run(None, work)
    assert not [row for row in read_table(work) if row["reviewed"]]
    (tmp_path / "away.jpg").rename(pictures / "scene001.jpg")
    api.run(None, work)
    assert [row["photo"] for row in read_table(work) if row["reviewed"]] == ["scene001.jpg"]


def test_a_fuller_table_is_not_overwritten_unasked(retag, sample_work, tmp_path):
    table = tmp_path / "answers.csv"
    table.write_text("photo,tag,answer\nphotos/scene001.jpg,trees,yes\n")
    told = retag("answers", "--work", sample_work, "--out", table, status=1).stderr
    assert "has 1 answers" in told and "trees" in table.read_text()
    retag("answers", "--work", sample_work, "--read", table)
    retag("answers", "--work", sample_work, "--out", table)
    table.write_text("a shopping list")
    retag("answers", "--work", sample_work, "--out", table, status=1)
    retag("answers", "--work", sample_work, "--out", table, "--overwrite")
    assert "trees" in table.read_text()


def test_a_filed_tag_is_one_under_its_path_and_its_leaf(library, tmp_path):
    work, table = library[1], tmp_path / "table.csv"
    header, yes, no = (
        "photo,tag,answer\n",
        "scene001.jpg,Animals|cat,yes\n",
        "scene001.jpg,cat,no\n",
    )
    table.write_text(header + yes + no)
    with pytest.raises(RetagError, match="both yes and no"):
        api.read_answers(work, table)
    for row in (yes, no):
        table.write_text(header + row)
        read = api.read_answers(work, table)
    assert read.reversed == 1 and [v[2:] for v in read_verdicts(work)] == [("Animals|cat", False)]
