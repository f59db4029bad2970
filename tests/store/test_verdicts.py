import sqlite3
from contextlib import closing

import pytest

from retag.errors import RetagError
from retag.store.verdicts import (
    Verdict,
    follow_renames,
    read_verdicts,
    record_verdicts,
    undo_verdicts,
)

SEA = Verdict("a.jpg", "aa", "sea", True)
SKY = Verdict("b.jpg", "bb", "sky", False)


def test_reading_creates_nothing(tmp_path):
    follow_renames(tmp_path, {"a.jpg": "aa"})
    assert read_verdicts(tmp_path) == [] and not list(tmp_path.iterdir())


def test_the_latest_word_stands_and_steps_are_undone_in_turn(tmp_path):
    record_verdicts(tmp_path, [SEA, SKY])
    record_verdicts(tmp_path, [SEA._replace(present=False), SKY._replace(present=None)])
    assert read_verdicts(tmp_path) == [SEA._replace(present=False)]
    assert undo_verdicts(tmp_path) == [("a.jpg", "sea"), ("b.jpg", "sky")]
    assert read_verdicts(tmp_path) == [SEA, SKY]
    undo_verdicts(tmp_path)
    assert read_verdicts(tmp_path) == undo_verdicts(tmp_path) == []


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


def test_a_newer_or_foreign_file_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "verdicts.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(RetagError, match="newer retag"):
        record_verdicts(tmp_path, [SEA])
    (tmp_path / "verdicts.sqlite").write_text("something else entirely" * 20)
    with pytest.raises(RetagError, match="not a database"):
        read_verdicts(tmp_path)
