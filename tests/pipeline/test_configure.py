import json
import os

import numpy as np
import pytest

from retag import api
from retag.errors import RetagError, UsageError
from retag.pipeline.knowledge import vocabulary
from retag.settings import Settings
from retag.system import capacity
from retag.workdir.folder import load_settings
from tests.drawn import photo
from tests.helpers import copy_scenes, made, plant, read_table


@pytest.fixture
def work(retag, tmp_path):
    retag("run", *plant(tmp_path / "source", 60, counts=False).arguments, "--work", tmp_path / "w")
    return tmp_path / "w"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 2.5}, "--top must be a whole number, not 2.5"),
        ({"top": "3"}, "--top must be a whole number"),
        ({"top": True}, "--top must be a whole number"),
        ({"confidence": "high"}, "--confidence must be a number"),
        ({"confidence": np.float32("nan")}, "--confidence must be a finite number"),
        ({"keep_owner": "no"}, "--keep-owner must be True or False, not 'no'"),
        ({"preset": ["best"]}, "--preset must be text"),
        ({"deny": ["sea"]}, "--deny must be text"),
        ({"jobs": 1.5, "top": 2}, "--jobs must be a whole number"),
        ({"deny": "nowhere.txt"}, "--deny: there is no file"),
        ({"method": "tcrt"}, "needs word counts"),
        ({"deny": "latin.txt"}, "not UTF-8"),
        ({"tags": "latin.txt"}, "not UTF-8"),
        ({"features": "latin.txt"}, "not a whole .npz"),
        ({"catalog": "latin.txt"}, "no SQLite database"),
        ({"catalog": "latin.txt", "tags": "latin.txt"}, "not from both"),
        ({"source": "empty", "features": None}, "there are no photos"),
    ],
)
def test_a_refused_command_leaves_the_settings_as_they_were(work, monkeypatch, options, message):
    monkeypatch.chdir(work.parent)
    (work.parent / "latin.txt").write_bytes(b"caf\x81\x8d")
    (work.parent / "empty").mkdir()
    settings, table = (work / "retag.json").read_bytes(), read_table(work)
    with pytest.raises(RetagError, match=message):
        api.run(**{"source": None, "work": work} | options)
    assert (work / "retag.json").read_bytes() == settings
    api.run(None, work)
    assert read_table(work) == table


@pytest.mark.parametrize("option", ["--tags", "--deny"])
def test_a_refused_first_run_does_not_break_the_second(retag, tmp_path, option):
    source, *inputs = plant(tmp_path / "source", 60).arguments
    (tmp_path / "latin.txt").write_bytes(b"caf\x81\x8d")
    command = "run", source, *inputs[:2], "--work", tmp_path / "w"
    retag(*command, option, tmp_path / "latin.txt", status=1)
    retag(*command)


def test_numpys_numbers_are_taken(work):
    given = {"top": np.int64(3), "confidence": np.float32(0.75), "keep_owner": np.True_}
    api.run(None, work, jobs=np.int64(1), min_uses=4.0, **given)
    stored = json.loads((work / "retag.json").read_text())["settings"]
    assert [repr(stored[name]) for name in (*given, "min_uses")] == ["3", "0.75", "True", "4"]


def test_a_folder_that_an_earlier_release_spoiled_opens(retag, work):
    stored = json.loads((work / "retag.json").read_text())
    stored["settings"] |= {"top": 2.5, "keep_owner": "yes"}
    (work / "retag.json").write_text(json.dumps(stored))
    assert "--top must be a whole number" in retag("run", "--work", work).stderr
    assert (load_settings(work).top, load_settings(work).keep_owner) == (Settings.top, True)


def test_a_source_whose_name_is_not_utf8_is_refused_and_a_link_to_it_is_read(tmp_path):
    source = photo(tmp_path / os.fsdecode(b"caf\xe9") / "a.jpg", flat=["sea"]).parent
    with pytest.raises(UsageError, match=r"caf\\xe9 is not UTF-8"):
        api.run(source, tmp_path / "w")
    (tmp_path / "link").symlink_to(source)
    api.run(tmp_path / "link", tmp_path / "w")
    assert [row["tag"] for row in read_table(tmp_path / "w")] == ["sea"]


def test_a_work_folder_hides_no_photo_silently(retag, tmp_path):
    photo(tmp_path / "a.jpg")
    photo(tmp_path / "work/2020/b.jpg")
    refused = retag("run", tmp_path, "--work", tmp_path / "work", status=2)
    assert "holds photos, such as 2020/b.jpg" in refused.stderr
    assert not (tmp_path / "work/retag.json").exists()

    assert "Passed over" not in retag("run", tmp_path, "--work", tmp_path / "own").stderr
    photo(tmp_path / "own/c.jpg")
    assert "with photos such as c.jpg" in retag("run", "--work", tmp_path / "own").stderr


@pytest.mark.parametrize(
    ("module", "name", "small", "message"),
    [
        (capacity, "usable_memory", lambda: 1000, "GiB of memory"),
        (vocabulary, "TAGS_IN_A_VOCABULARY", 2, "the limit is 2"),
    ],
)
def test_photos_times_tags_are_checked_before_any_pixel_is_read(
    retag, tmp_path, monkeypatch, module, name, small, message
):
    monkeypatch.setattr(module, name, small)
    arguments = *copy_scenes(tmp_path / "source", 30), "--min-uses", 1, "--work", tmp_path / "w"
    result = retag("run", *arguments, "--method", "tcrt", status=1)
    assert message in result.stderr and "labels" not in made(result)
    assert {path.name for path in (tmp_path / "w").iterdir()} <= {".lock", "collection.h5"}
