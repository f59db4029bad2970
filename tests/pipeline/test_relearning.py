import shutil

from retag import api
from retag.pipeline.relearning import catch_up
from retag.workdir.history.verdicts import Verdict, record_verdicts
from retag.workdir.work import Work
from tests.helpers import plant, read_table


def test_catching_up_gives_the_table_that_a_run_gives(retag, tmp_path):
    work = tmp_path / "work"
    retag("run", *plant(tmp_path / "source").arguments, "--work", work)
    assert catch_up(Work.reading(work)) == []
    record_verdicts(work, [Verdict(f"p0000{row}.jpg", "", "tag0", True) for row in (1, 7)])
    other = shutil.copytree(work, tmp_path / "other")
    assert "scores" in catch_up(Work.reading(work))
    api.run(None, other)
    assert read_table(work) == read_table(other)
