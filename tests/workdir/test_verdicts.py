import sqlite3
from contextlib import closing
from itertools import pairwise

import pytest

from retag.errors import RetagError
from retag.workdir.history.photos import follow_renames
from retag.workdir.history.steps import set_undone
from retag.workdir.history.verdicts import Verdict, read_verdicts
from tests.helpers import record_verdicts

SEA = Verdict("a.jpg", "aa", "sea", True)
SKY = Verdict("b.jpg", "bb", "sky", False)


def test_reading_creates_nothing(tmp_path):
    follow_renames(tmp_path, {"a.jpg": "aa"})
    assert read_verdicts(tmp_path) == [] and not list(tmp_path.iterdir())


def test_the_latest_word_stands_and_steps_are_undone_in_turn(tmp_path):
    record_verdicts(tmp_path, [SEA, SKY])
    record_verdicts(tmp_path, [SEA._replace(present=False), SKY._replace(present=None)])
    assert read_verdicts(tmp_path) == [SEA._replace(present=False)]
    set_undone(tmp_path, 2)
    assert read_verdicts(tmp_path) == [SEA, SKY]
    set_undone(tmp_path, 1)
    assert read_verdicts(tmp_path) == []


@pytest.mark.parametrize(
    ("runs", "name"),
    [
        ([{"z.jpg": "aa"}], "z.jpg"),
        ([{"a.jpg": "bb", "b.jpg": "aa"}], "b.jpg"),
        ([{"copy.jpg": "aa", "a.jpg": "aa"}], "a.jpg"),
        ([{"copy.jpg": "aa", "moved/a.jpg": "aa"}], "moved/a.jpg"),
        ([{"a.jpg": "edited"}, {"z.jpg": "edited"}], "z.jpg"),
        ([{}, {"a.jpg": ""}, {"z.jpg": "aa"}], "z.jpg"),
    ],
)
def test_a_verdict_follows_its_photo(tmp_path, runs, name):
    record_verdicts(tmp_path, [SEA])
    for digests in runs:
        follow_renames(tmp_path, digests)
    assert [verdict.photo for verdict in read_verdicts(tmp_path)] == [name]


@pytest.mark.parametrize("name", ["history.sqlite", "verdicts.sqlite"])
def test_a_newer_or_foreign_file_is_refused(tmp_path, name):
    with closing(sqlite3.connect(tmp_path / name)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(RetagError, match="newer retag"):
        record_verdicts(tmp_path, [SEA])
    (tmp_path / name).write_text("something else entirely" * 20)
    with pytest.raises(RetagError, match=f"{name}.*not a database"):
        read_verdicts(tmp_path)


def test_any_step_is_undone_alone_and_can_be_brought_back(tmp_path):
    first = record_verdicts(tmp_path, [SEA])
    record_verdicts(tmp_path, [SKY])
    set_undone(tmp_path, first)
    assert read_verdicts(tmp_path) == [SKY]
    set_undone(tmp_path, first, undone=False)
    assert read_verdicts(tmp_path) == [SEA, SKY]


def test_an_answer_in_bulk_decides_and_does_not_teach(tmp_path):
    record_verdicts(tmp_path, [SEA], "bulk")
    record_verdicts(tmp_path, [SKY])
    assert read_verdicts(tmp_path) == [SEA, SKY]
    assert read_verdicts(tmp_path, teaching=True) == [SKY]


def test_a_check_teaches_once_its_tag_is_taught_again(tmp_path):
    record_verdicts(tmp_path, [SEA], "check")
    record_verdicts(tmp_path, [SKY])
    assert read_verdicts(tmp_path, teaching=True) == [SKY]
    record_verdicts(tmp_path, [SEA._replace(photo="c.jpg")])
    assert SEA in read_verdicts(tmp_path, teaching=True)


BOTH, AWAY = {"a.jpg": "aa", "backup/a.jpg": "aa"}, {"backup/a.jpg": "aa"}


def test_a_verdict_does_not_move_to_a_backup_while_its_photo_is_away(tmp_path):
    record_verdicts(tmp_path, [SEA])
    for before, now in pairwise([BOTH, AWAY, AWAY, BOTH]):
        follow_renames(tmp_path, now, before)
        assert read_verdicts(tmp_path) == [SEA]


def test_a_verdict_returns_from_a_backup_that_was_taken_for_a_renaming(tmp_path):
    record_verdicts(tmp_path, [SEA._replace(photo="old.jpg")])
    for before, now in pairwise([{"old.jpg": "aa"}, {"a.jpg": "aa"}, AWAY, BOTH]):
        follow_renames(tmp_path, now, before)
    assert read_verdicts(tmp_path) == [SEA]


def test_format_1_opens_whole_with_its_steps(tmp_path):
    with closing(sqlite3.connect(tmp_path / "verdicts.sqlite")) as database:
        database.executescript("""
            CREATE TABLE verdicts (
                step INTEGER NOT NULL, photo TEXT NOT NULL, digest TEXT NOT NULL,
                tag TEXT NOT NULL, present INTEGER
            );
            CREATE INDEX by_step ON verdicts (step);
            INSERT INTO verdicts VALUES
                (1, 'a.jpg', 'aa', 'sea', 1), (1, 'b.jpg', 'bb', 'sky', 0),
                (2, 'b.jpg', 'bb', 'sky', NULL);
            PRAGMA user_version = 1;
        """)
    assert read_verdicts(tmp_path, teaching=True) == [SEA]
    set_undone(tmp_path, 2)
    assert read_verdicts(tmp_path) == [SEA, SKY]
