"""What a new work folder gets, also where the hub is out of reach."""

import os

import pytest

from retag.backbones import choice
from retag.backbones.model_files import SIGLIP2, ModelFiles
from retag.errors import RetagError
from retag.workdir.folder import load_settings
from tests.helpers import copy_scenes, finish, start


@pytest.fixture
def offline(tmp_path):
    """Extracts two photos with no network and no model. Gives the status and the messages."""
    arguments = *copy_scenes(tmp_path / "source", 2), "--work", tmp_path / "work"
    hub = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty"), "RETAG_BACKBONE": ""}
    return lambda *options: finish(start("extract", *arguments, *options, env=os.environ | hub))


def test_auto_is_siglip_2(monkeypatch):
    monkeypatch.delenv("RETAG_BACKBONE")
    monkeypatch.setattr(ModelFiles, "fetch", lambda files: None)
    assert choice.settle_backbone("auto") == choice.settle_backbone("siglip2") == SIGLIP2


def test_with_no_network_a_first_run_stops_and_remembers_nothing(offline, tmp_path):
    status, messages = offline()
    assert status == 1
    assert "needs the network" in messages and "--backbone sift" in messages
    assert load_settings(tmp_path / "work") is None


def test_with_no_cache_to_write_to_a_first_run_stops(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.delenv("RETAG_BACKBONE")
    monkeypatch.setenv("RETAG_CACHE", str(tmp_path / "file/cache"))
    with pytest.raises(RetagError, match="set RETAG_CACHE"):
        choice.settle_backbone("auto")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("source", "has no config.json"), ("./gone", "is not a folder"), ("a/b/c", "is no folder")],
)
def test_a_wrong_folder_is_not_blamed_on_the_network(retag, tmp_path, monkeypatch, name, cause):
    monkeypatch.chdir(tmp_path)
    arguments = *copy_scenes(tmp_path / "source", 1), "--backbone", name
    [said] = retag("extract", *arguments, "--work", "work", status=1).stderr.splitlines()
    assert cause in said and "network" not in said
