import json
import logging
import shutil
import tarfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from retag import api
from retag.commands import cli
from retag.pipeline import messages, runner
from retag.pipeline.knowledge import embeddings
from tests import drawn, models
from tests.helpers import REPOSITORY, SAMPLE, SHARED, finish, start
from tests.workers import lasting_workers  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def retag(monkeypatch):
    """Runs a command in this process, and checks its exit status."""
    begun = []

    def announce_stage(work, artifact, reason):
        begun.append(artifact)
        messages.announce_stage(work, artifact, reason)

    monkeypatch.setattr(runner, "announce_stage", announce_stage)

    def invoke(*arguments, status=0):
        begun.clear()
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        result.artifacts = list(begun)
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


@pytest.fixture(scope="session")
def _library_run(tmp_path_factory) -> Path:
    root = tmp_path_factory.mktemp("library")
    api.run(drawn.library(root / "pictures"), root / "work", backbone="sift")
    return root


@pytest.fixture
def library(_library_run, tmp_path) -> tuple[Path, Path]:
    """The test's own folder of photos with keywords, and its finished work folder."""
    root = shutil.copytree(_library_run, tmp_path / "library")
    api.run(root / "pictures", root / "work")
    return root / "pictures", root / "work"


@pytest.fixture
def unpack(tmp_path):
    """Gives the photos and the work folder that a release left. Its `write_` script tells more."""

    def unpacked(release):
        with tarfile.open(REPOSITORY / f"tests/workdir/released/{release}.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
        pictures, settings = tmp_path / "pictures", tmp_path / "work/retag.json"
        settings.write_text(settings.read_text().replace('"PICTURES"', json.dumps(str(pictures))))
        return pictures, tmp_path / "work"

    return unpacked


@pytest.fixture
def reviewing():
    """Runs `retag review` on a work folder, and yields its address."""

    @contextmanager
    def serve(work):
        process = start("review", "--work", work)
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
            assert finish(process)[0] == 0

    return serve


@pytest.fixture(scope="session", autouse=True)
def _no_real_model_by_default(tmp_path_factory):
    """`auto` is SIFT, and the user's cache is left alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("RETAG_WORK", raising=False)
        patch.setenv("RETAG_BACKBONE", "sift")
        patch.setenv("RETAG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def tiny_backbone(tmp_path_factory) -> Path:
    """For --backbone: a real image-text model that is untrained, and so means nothing."""
    return models.tiny_siglip(tmp_path_factory.mktemp("siglip"))


@pytest.fixture
def meanings(monkeypatch):
    """Call it with {word: vector}. In this process, any `backbone` of an .npz then reads so."""

    def script(vectors):
        monkeypatch.setattr(embeddings, "load_backbone", lambda *_: models.Scripted(vectors))

    return script
