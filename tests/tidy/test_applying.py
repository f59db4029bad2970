"""Changes on a collection whose keywords come from a table, which a test can rewrite."""

import numpy as np
import pytest

from retag import api
from retag.workdir.history.rulings import Ruling, list_rulings, set_rulings
from retag.workdir.history.verdicts import Verdict, read_verdicts
from tests.helpers import read_scores, read_table, record_verdicts, write_rows

OWNER = {"a": "ocean ocan", "b": "ocan cloud", "c": "ocean Pets|dog", "d": "clouds", "e": "hh"}


class Folder:
    def __init__(self, root, retag):
        self.root, self.work, self._retag = root, root / "work", retag
        (root / "source").mkdir()
        np.savez(root / "f.npz", photos=[f"{name}.jpg" for name in OWNER], features=np.eye(5))
        self.run(OWNER)

    def run(self, keywords):
        rows = [(f"{name}.jpg", tag) for name, tags in keywords.items() for tag in tags.split()]
        table = write_rows(self.root / "owner.csv", [("photo", "tag"), *rows])
        inputs = {"tags": table, "features": self.root / "f.npz"}
        api.run(self.root / "source", self.work, min_uses=2, classes=False, **inputs)

    def tidy(self, *arguments, status=0):
        return self._retag("tidy", *arguments, "--work", self.work, status=status)

    def changes(self):
        """The reviewed rows of tags.csv, such as `a-ocan`."""
        signs = {"add": "+", "remove": "-"}
        return {
            row["photo"][0] + signs[row["action"]] + (row["path"] or row["tag"])
            for row in read_table(self.work)
            if row["reviewed"] and row["action"] != "keep"
        }

    def answer(self, photo, tag, present):
        record_verdicts(self.work, [Verdict(f"{photo}.jpg", "", tag, present)])

    def answers(self):
        return {(v.photo[0], v.tag, v.present) for v in read_verdicts(self.work)}


@pytest.fixture
def folder(tmp_path, retag):
    return Folder(tmp_path, retag)


def test_each_command_reaches_the_table_and_is_undone_in_turn(folder):
    before = read_table(folder.work)
    assert folder.tidy("merge", "ocan", "ocean").stdout == "ocan -> ocean\n"
    merged = {"a-ocan", "b-ocan", "b+ocean"}
    assert folder.changes() == merged
    folder.tidy("rename", "Pets", "Animals")
    folder.tidy("move", "cloud", "clouds", "Sky")
    folder.tidy("delete", "hh")
    moved = {"b-cloud", "b+Sky|cloud", "d-clouds", "d+Sky|clouds"}
    assert folder.changes() == merged | moved | {"c-Pets|dog", "c+Animals|dog", "e-hh"}
    for _ in range(3):
        folder.tidy("--undo")
    assert folder.changes() == merged
    folder.tidy("undo")
    assert read_table(folder.work) == before
    assert "no tidying is left" in folder.tidy("--undo", status=1).stderr


def test_the_learner_counts_merged_keywords_together(folder):
    assert read_scores(folder.work)[1] == ["ocan", "ocean"]
    folder.tidy("merge", "cloud", "clouds")
    assert read_scores(folder.work)[1] == ["clouds", "ocan", "ocean"]


def test_a_keyword_that_the_owner_uses_again_is_left_alone(folder):
    folder.tidy("delete", "hh")
    folder.run(OWNER | {"d": "hh"})
    assert folder.changes() == {"e-hh"}


def test_a_name_that_passes_to_another_keyword_survives_the_export(folder):
    folder.tidy("rename", "ocan", "sea")
    folder.tidy("rename", "cloud", "ocan")
    assert {row for row in folder.changes() if row[0] == "b"} == {"b-cloud", "b+sea"}
    folder.run(OWNER | {"a": "ocean sea", "b": "sea ocan"})
    assert folder.changes() == set()


def test_answers_and_rulings_follow_a_keyword_there_and_back(folder):
    folder.answer("d", "hh", True)
    folder.answer("a", "hh", False)
    ruled = [Ruling("hh", "kind", "place"), Ruling("hh", "same", "ocean")]
    set_rulings(folder.work, ruled)
    folder.tidy("rename", "hh", "Hamburg")
    assert folder.answers() == {("a", "Hamburg", False), ("d", "Hamburg", True)}
    assert list_rulings(folder.work) == [ruling._replace(tag="hamburg") for ruling in ruled]
    assert folder.changes() == {"d+Hamburg", "e+Hamburg", "e-hh"}
    folder.answer("b", "Hamburg", True)
    set_rulings(folder.work, [Ruling("hamburg", "never")])
    folder.tidy("--undo")
    assert folder.answers() == {("a", "hh", False), ("b", "hh", True), ("d", "hh", True)}
    assert list_rulings(folder.work) == sorted([*ruled, Ruling("hh", "never")])


def test_a_rejected_duplicate_does_not_cost_a_photo_the_merged_keyword(folder):
    folder.answer("b", "clouds", False)
    folder.answer("e", "cloud", False)
    folder.tidy("merge", "cloud", "clouds")
    assert folder.changes() == {"b-cloud", "b+clouds"}
    assert folder.answers() == {("e", "clouds", False)}


def test_a_split_gives_its_parts_to_the_photos_that_had_not_rejected_it(folder):
    folder.run(OWNER | {"a": "dog,ocean,surf ocean", "b": "dog,ocean,surf"})
    folder.answer("b", "dog,ocean,surf", False)
    said = folder.tidy("split", "dog,ocean,surf").stdout
    assert said == "dog,ocean,surf -> Pets|dog; ocean; surf\n"
    folder.tidy("split", "surf", "waves", "Portland, Maine")
    gone = {"a-dog,ocean,surf", "b-dog,ocean,surf"}
    assert folder.changes() == gone | {"a+Pets|dog", "a+waves", "a+Portland, Maine"}
    folder.tidy("undo"), folder.tidy("undo")
    assert folder.changes() == {"b-dog,ocean,surf"}


def test_a_deleted_keyword_takes_its_answers_with_it(folder):
    folder.answer("a", "hh", True)
    folder.tidy("delete", "hh")
    assert folder.changes() == {"e-hh"}


@pytest.mark.parametrize(
    "text",
    [
        "keyword,action,into\nocan,merge,ocean\nhh,delete\ncloud,keep,\n",
        "My plan;2025\n\nInto;Action;Keyword;uses\nocean; MERGE;ocan;2\n;;;\n;delete;hh\n;;cloud",
        "ocan\tmerge\tocean\nhh\tdelete\n",
    ],
)
def test_a_plan_is_applied_as_a_spreadsheet_saves_it_and_only_once(folder, text):
    (plan := folder.root / "plan.csv").write_text(text)
    folder.tidy("--apply", plan, "--dry-run")
    assert folder.changes() == set()
    assert folder.tidy("--apply", plan).stdout == "hh -> (deleted)\nocan -> ocean\n"
    assert "nothing to change" in folder.tidy("--apply", plan).stderr
    assert folder.changes() == {"a-ocan", "b-ocan", "b+ocean", "e-hh"}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("lake,delete", "line 4: no photo has"),
        ("cloud,drop", "line 4: the action"),
        ("cloud,,clouds", "line 4: the action"),
        ("cloud,rename,Portland, Maine", "line 4: there are more cells"),
    ],
)
def test_a_plan_with_a_fault_is_refused_whole(folder, row, message):
    (plan := folder.root / "plan.csv").write_text(f"keyword,action,into\nhh,delete\n\n{row}\n")
    assert message in folder.tidy("--apply", plan, status=1).stderr
    assert "no tidying is left" in folder.tidy("--undo", status=1).stderr


@pytest.mark.parametrize(
    "words", ["merge ocan", "rename a b c", "delete", "split", "drop hh", "--dry-run"]
)
def test_a_wrong_use_is_told_apart_from_a_failure(folder, words):
    folder.tidy(*words.split(), status=2)


def test_a_plan_is_safe_in_a_spreadsheet_keeps_edits_and_remembers_a_refusal(folder):
    folder.run(OWNER | {"e": "=1+1"})
    folder.tidy("--plan", plan := folder.root / "plan.csv")
    text = plan.read_text(encoding="utf-8-sig")
    assert "\n'=1+1,keep," in text
    edited = text.replace("clouds,merge,cloud,", "clouds,keep,cloud,")
    assert edited != text
    plan.write_text(edited)
    folder.tidy("--apply", plan)
    folder.tidy("--plan", plan)
    assert "clouds,merge" not in plan.read_text()
    assert (folder.root / "plan.old1.csv").read_text() == edited


def test_the_written_list_is_the_given_one_as_it_was_tidied(folder):
    given, out = folder.root / "given.txt", folder.root / "out.txt"
    given.write_text("[Sky]\n\tSun\n\tCloud\n\t\t{Mist}\nPets\n\tcat\n\t\t{puss}\n")
    folder.tidy("rename", "cloud", "Sky|Cloud")
    folder.tidy("rename", "Pets", "Animals")
    folder.tidy("delete", "ocan", "clouds", "hh")
    folder.tidy("--write-list", out, "--hierarchy", given)
    expected = "[Sky]\n\tSun\n\tCloud\n\t\t{Mist}\nAnimals\n\tcat\n\t\t{puss}\n\tdog\nocean\n"
    assert out.read_text() == expected
