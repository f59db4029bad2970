import shutil

import numpy as np

from retag import api
from retag.methods.learning.library import LibraryModel
from retag.pipeline.relearning import catch_up
from retag.workdir.artifacts.scores import Scores
from retag.workdir.history.verdicts import Verdict
from retag.workdir.work import Work
from tests.helpers import plant, read_table, record_verdicts


def test_catching_up_gives_the_table_that_a_run_gives(retag, tmp_path):
    work = tmp_path / "work"
    retag("run", *plant(tmp_path / "source").arguments, "--work", work)
    assert catch_up(Work.reading(work)) == []
    record_verdicts(work, [Verdict(f"p0000{row}.jpg", "", "tag0", True) for row in (1, 7)])
    other = shutil.copytree(work, tmp_path / "other")
    assert "scores" in catch_up(Work.reading(work))
    api.run(None, other)
    assert read_table(work) == read_table(other)


def test_new_answers_keep_the_scorers_work_and_give_what_a_fresh_solve_gives(
    retag, tmp_path, monkeypatch
):
    work, planted, scored = tmp_path / "work", plant(tmp_path / "source"), []
    learn = LibraryModel.learn
    monkeypatch.setattr(LibraryModel, "learn", lambda *given: scored.append(1) or learn(*given))
    retag("run", *planted.arguments, "--work", work)
    for tag in ("tag0", "a new tag"):
        record_verdicts(work, [Verdict(f"p0000{row}.jpg", "", tag, True) for row in (1, 7)])
        assert "scores" in catch_up(Work.reading(work))
    assert len(scored) == 1

    fresh = shutil.copytree(work, tmp_path / "fresh", ignore=shutil.ignore_patterns("scores.h5"))
    api.run(None, fresh)
    with Work.reading(work).open(Scores) as kept, Work.reading(fresh).open(Scores) as made:
        np.testing.assert_equal(kept.model(), made.model())
        np.testing.assert_array_equal(kept.by_picture(), made.by_picture())
    api.run(None, work, seed=1)
    assert len(scored) == 3
