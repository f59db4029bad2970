import logging
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from retag import api
from retag.commands import cli
from tests.helpers import SAMPLE, SHARED

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def retag():
    """Runs a command in this process, and checks its exit status."""

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    yield invoke
    log = logging.getLogger("retag")
    log.handlers, log.propagate = [], True


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the real data is not here")
    return SHARED


@pytest.fixture(scope="session")
def _sample_run(tmp_path_factory) -> Path:
    work = tmp_path_factory.mktemp("sample") / "work"
    api.run(SAMPLE, work, tags=SAMPLE / "tags.csv", backbone="sift")
    return work


@pytest.fixture
def sample_work(_sample_run, tmp_path) -> Path:
    """A work folder of the test's own: sample_data, run on SIFT words with the default method."""
    return shutil.copytree(_sample_run, tmp_path / "sample_work")
