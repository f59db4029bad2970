"""Folders that releases 0.3 and 0.4 really wrote open whole, and older ones after a kill too."""

import json
import multiprocessing
import os
import signal
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from retag import api
from retag.errors import RetagError
from retag.workdir.history.database import open_history, read_choices
from retag.workdir.history.rulings import list_rulings
from retag.workdir.history.steps import list_steps, set_undone
from retag.workdir.history.tidy_steps import read_declined
from retag.workdir.history.verdicts import read_verdicts
from retag.workdir.tidied import TidiedKeywords
from retag.workdir.work import Work
from tests.drawn import contents


@pytest.fixture(params=["0.3", "0.4"])
def released(request, unpack):
    return unpack(request.param)


def state(work):
    tidied = TidiedKeywords(Work.reading(work))
    photos = sorted(path.name for path in (work.parent / "pictures").glob("*.jpg"))
    changed = {photo: sorted(k.text for k, _ in tidied.replacements(photo)) for photo in photos}
    parts = read_verdicts(work), read_verdicts(work, teaching=True), list_rulings(work), changed
    return json.loads(json.dumps(parts))


def test_all_reads_as_it_did_also_when_its_tidying_is_undone_and_redone(released):
    _, work = released
    stored = json.loads((work.parent / "states.json").read_text())
    states = [[s[part] for part in ("answers", "teaching", "rulings", "tidied")] for s in stored]
    assert sorted(map(list, read_declined(work))) == stored[0]["refusals"] == [["tree", "trees"]]
    assert read_choices(work) == {"where": "embed", "changes": "all"}
    assert state(work) == states[0] and states[0][3]["renamed.jpg"] == ["junk", "tree"]
    first, second = (step.number for step in list_steps(work) if step.keywords and not step.undone)
    walk = [(second, True, 1), (first, True, 2), (first, False, 1), (second, False, 0)]
    for step, undone, expected in walk:
        set_undone(work, step, undone)
        assert state(work) == states[expected]


def test_every_step_is_in_the_list(released):
    steps = list_steps(released[1])
    answers = [step for step in steps if not any(step[3:])]
    assert [step.undone for step in answers] == [False] * 3 + [True] + [False] * 3
    assert all(step.time for step in answers)
    assert [step.undone for step in steps if step.keywords] == [True, False, False]
    assert [step.undone for step in steps if step.export] == [False, True, False]


def test_a_run_keeps_its_features_and_decisions_and_its_exports_are_undone(released, monkeypatch):
    pictures, work = released
    before = state(work)
    monkeypatch.setattr("retag.pipeline.stages.extract.describe_photos", None)
    api.run(None, work)
    assert state(work) == before
    for _ in range(2):
        assert not api.undo_export(work).refused
    with pytest.raises(RetagError, match="no export to undo"):
        api.undo_export(work)
    assert not list(pictures.glob("*.xmp"))


def upgrade_until(work, last):
    """Dies at the statement of that number, with unsaved pages in the file."""
    connect, statements = sqlite3.connect, count()

    def doomed(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA cache_size = 1")
        database.set_trace_callback(
            lambda _: next(statements) == last and os.kill(os.getpid(), signal.SIGKILL)
        )
        return database

    sqlite3.connect = doomed
    list_steps(work)


def dump(work):
    with open_history(work) as database:
        return list(database.iterdump())


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("release", ["0.1", "0.2", "0.3"])
def test_a_kill_during_the_upgrade_loses_nothing(unpack, release):
    _, work = unpack(release)
    old_files, whole, journals = contents(work), dump(work), 0
    for last in count(0, 11):
        (work / "history.sqlite").unlink()
        process = multiprocessing.get_context("fork").Process(
            None, upgrade_until, args=(work, last)
        )
        process.start()
        process.join()
        journals += (work / "history.sqlite-journal").exists()
        assert dump(work) == whole
        if not process.exitcode:
            break
    assert journals > 3 and old_files.items() < contents(work).items()
    with closing(sqlite3.connect(work / "history.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
