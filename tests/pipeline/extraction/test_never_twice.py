import json
import shutil

import numpy as np
import pytest

from retag import api
from retag.pipeline.stages import extract
from retag.workdir.artifacts.features import Features
from retag.workdir.history.verdicts import Verdict, read_verdicts
from retag.workdir.work import Work
from tests.helpers import copy_scenes, made, record_verdicts
from tests.models import tiny_siglip


@pytest.fixture
def looked_at(monkeypatch):
    """The photos whose pixels are read from here on."""
    names, describe = [], extract.describe_photos
    monkeypatch.setattr(
        extract,
        "describe_photos",
        lambda work, unread: names.extend(unread) or describe(work, unread),
    )
    return names


def features_of(work):
    with Work.reading(work).open(Features) as features:
        rows = features.descriptors() if features.backbone() == "sift" else features.rows()
        return features.photos(), rows[:].tolist()


def comment(path):
    """Edits a JPEG's metadata in place."""
    content = path.read_bytes()
    path.write_bytes(content[:2] + b"\xff\xfe\0\7heron" + content[2:])


@pytest.fixture(params=["model", "sift"])
def folder(request, retag, tmp_path, tiny_backbone):
    """Six photos, of which three are on another drive, and their work folder."""
    source, work = tmp_path / "source", tmp_path / "work"
    arguments = copy_scenes(source, 6)
    (source / "drive").mkdir()
    for number in (1, 3, 4):
        shutil.move(source / f"photos/scene00{number}.jpg", source / "drive")
    backbone = tiny_backbone if request.param == "model" else "sift"
    retag("extract", *arguments, "--backbone", backbone, "--work", work, "--jobs", 1)
    return source, work


def test_edited_metadata_costs_no_pixels_and_answers_follow(retag, folder, looked_at):
    source, work = folder
    with Work.reading(work).open(Features) as features:
        digest, fingerprint = features.digests()["drive/scene001.jpg"], features.fingerprint
    record_verdicts(work, [Verdict("drive/scene001.jpg", digest, "sky", True)])
    for photo in source.rglob("*.jpg"):
        comment(photo)
    retag("extract", "--work", work)
    assert Work.reading(work).fingerprint("features") == fingerprint
    comment((source / "drive/scene001.jpg").rename(source / "renamed.jpg"))
    assert "missing" not in retag("extract", "--work", work).stderr
    assert [verdict.photo for verdict in read_verdicts(work)] == ["renamed.jpg"]
    assert looked_at == []


def test_features_wait_for_a_drive_until_they_are_pruned(retag, folder, looked_at, tmp_path):
    source, work = folder
    whole = features_of(work)
    (source / "drive").rename(tmp_path / "unmounted")
    assert "3 photos are missing (drive/scene001.jpg" in retag("extract", "--work", work).stderr
    (source / "photos/scene005.jpg").rename(tmp_path / "scene005.jpg")
    assert "4 photos are missing" in retag("extract", "--work", work).stderr
    assert len(features_of(work)[0]) == 2
    (tmp_path / "unmounted").rename(source / "drive")
    (tmp_path / "scene005.jpg").rename(source / "photos/scene005.jpg")
    assert "missing" not in retag("extract", "--work", work).stderr
    assert (features_of(work), looked_at) == (whole, [])

    (source / "drive").rename(tmp_path / "unmounted")
    retag("extract", "--work", work)
    rest = features_of(work)
    assert "features of 3 missing photos" in retag("prune", "--work", work).stdout
    assert (api.prune(work), made(retag("extract", "--work", work))) == ([], [])
    assert features_of(work) == rest
    (tmp_path / "unmounted").rename(source / "drive")
    retag("extract", "--work", work, "--jobs", 1)
    assert (features_of(work), len(looked_at)) == (whole, 3)


def test_features_follow_the_models_weights_preprocessing_and_precision(retag, tmp_path, looked_at):
    model, work = tiny_siglip(tmp_path / "model"), tmp_path / "work"
    arguments = *copy_scenes(tmp_path / "source", 2), "--backbone", model, "--work", work
    steps = model / "preprocessor_config.json"

    def is_read_again(*options):
        before = looked_at.clear() or features_of(work)
        retag("extract", "--work", work, *options)
        assert bool(looked_at) == (not np.array_equal(before[1], features_of(work)[1]))
        return bool(looked_at)

    retag("run", *arguments, "--min-uses", 1)
    tiny_siglip(model)
    assert not is_read_again()
    tiny_siglip(model, seed=1)
    assert (
        "changed since the photos were read"
        in retag("rank", "gnu", "--work", work, status=1).stderr
    )
    assert is_read_again()
    steps.write_text(json.dumps(json.loads(steps.read_text()) | {"image_mean": [0.1] * 3}))
    assert is_read_again()
    assert is_read_again("--precision", "full")
    shutil.rmtree(model)
    assert not is_read_again()


def test_an_old_folder_keeps_its_features_and_hears_once_of_a_better_backbone(
    retag, tmp_path, looked_at, unpack
):
    pictures, work = unpack("0.1")
    answered = pictures / read_verdicts(work)[0].photo
    answered.rename(answered.with_name("renamed.jpg"))
    away = next(path for path in pictures.rglob("scene*.jpg"))
    away.rename(tmp_path / "away.jpg")
    first = retag("extract", pictures, "--work", work).stderr
    assert "--backbone siglip2" in first and "1 photo is missing" in first
    assert any(verdict.photo.endswith("renamed.jpg") for verdict in read_verdicts(work))
    (tmp_path / "away.jpg").rename(away.with_name("back.jpg"))
    second = retag("extract", "--work", work).stderr
    assert "siglip2" not in second and "missing" not in second
    for photo in pictures.rglob("*.jpg"):
        comment(photo)
    retag("extract", "--work", work)
    assert looked_at == []


def test_a_folder_of_whole_pictures_keeps_them_and_hears_once_of_windows(
    retag, tmp_path, looked_at, tiny_backbone
):
    work, arguments = tmp_path / "work", copy_scenes(tmp_path / "source", 6)
    retag("extract", *arguments, "--work", work, "--backbone", tiny_backbone, "--no-windows")
    stored = json.loads((work / "retag.json").read_text())
    del stored["settings"]["windows"]  # as release 0.2 left it
    (work / "retag.json").write_text(json.dumps(stored))
    looked_at.clear()
    assert "add --windows" in retag("run", "--work", work).stderr
    assert "--windows" not in retag("run", "--work", work).stderr
    assert looked_at == []
    retag("run", "--work", work, "--windows")
    with Work.reading(work).open(Features) as features:
        assert len(looked_at) == len(features.windows()) == 6
