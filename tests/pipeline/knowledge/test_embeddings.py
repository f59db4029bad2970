import subprocess
import sys

import numpy as np
import pytest

from retag import api
from retag.errors import RetagError
from retag.pipeline.knowledge import embeddings
from retag.workdir.artifacts.features import Features
from retag.workdir.work import Work
from tests.helpers import copy_scenes, plant


@pytest.fixture
def tiny_work(retag, tmp_path, tiny_backbone):
    arguments = copy_scenes(tmp_path / "source", 3)
    retag("extract", *arguments, "--backbone", tiny_backbone, "--work", tmp_path / "work")
    return Work.reading(tmp_path / "work")


def from_file(retag, tmp_path, backbone, tags=8):
    planted = plant(tmp_path / "source", tags=tags, counts=False)
    arrays = {"photos": planted.names, "features": planted.features, "backbone": backbone}
    np.savez(planted.source / "features.npz", **arrays)
    retag("extract", *planted.arguments, "--work", tmp_path / "work")
    return Work.reading(tmp_path / "work")


def test_sentences_become_unit_vectors_whatever_their_case_or_company(tiny_work):
    assert embeddings.reads_text(tiny_work)
    vectors = embeddings.text_reader(tiny_work)(["a cat", "a dog", "A Cat", "\udcff\0", ""])
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, rtol=1e-5)
    np.testing.assert_array_equal(vectors[0], vectors[2])
    np.testing.assert_array_equal(
        vectors[1], embeddings.text_reader(tiny_work)(["a fox", "a dog"])[1]
    )
    assert vectors[0] @ vectors[1] < 0.9999


def test_cached_sentences_load_no_runtime(tiny_work):
    embeddings.text_reader(tiny_work)(["a heron"])
    script = (
        "import sys, pathlib; from retag.workdir import work;"
        "from retag.pipeline.knowledge import embeddings;"
        "embeddings.text_reader(work.Work.reading(pathlib.Path(sys.argv[1])))(sys.argv[2:]);"
        "print(*sorted({'openvino', 'tokenizers', 'torch', 'openvino_telemetry'} & {*sys.modules}))"
    )

    def loaded(text):
        command = [sys.executable, "-c", script, tiny_work.root, text]
        return subprocess.check_output(command, text=True).split()

    assert loaded("a heron") == []
    assert loaded("an egret") == ["openvino", "tokenizers"]


def test_a_damaged_cache_of_sentences_is_made_again(tiny_work, tmp_path, monkeypatch):
    monkeypatch.setenv("RETAG_CACHE", str(tmp_path / "cache"))
    before = embeddings.text_reader(tiny_work)(["a cat"])
    [kept] = (tmp_path / "cache/lookups").glob("sentences-*")
    kept.write_bytes(b"not a database" * 100)
    np.testing.assert_array_equal(embeddings.text_reader(tiny_work)(["a cat"]), before)


def test_any_photo_is_described_as_the_folders_own_are(tiny_work):
    vector = embeddings.describe_file(tiny_work, tiny_work.source / "photos/scene002.jpg")
    with tiny_work.open(Features) as features:
        np.testing.assert_allclose(vector, features.rows()[1], atol=1e-3)
    with pytest.raises(RetagError, match=r"cannot read .*owner\.csv: not a picture"):
        embeddings.describe_file(tiny_work, tiny_work.source / "owner.csv")


def test_sift_words_know_no_names(sample_work):
    work = Work.reading(sample_work)
    assert not embeddings.reads_text(work)
    assert embeddings.text_reader(work) is None


def test_a_file_of_features_names_its_model(retag, tmp_path, tiny_backbone):
    work = from_file(retag, tmp_path, str(tiny_backbone))
    assert embeddings.text_reader(work)(["a cat"]).shape == (1, 64)


def test_features_of_another_width_are_refused(retag, tmp_path, tiny_backbone):
    with pytest.raises(RetagError, match="cannot be from that model"):
        embeddings.text_reader(from_file(retag, tmp_path, str(tiny_backbone), tags=3))


def test_a_file_whose_model_cannot_be_had_is_still_learned_from(retag, tmp_path):
    work = from_file(retag, tmp_path, str(tmp_path / "gone"))
    assert "gone is not a folder" in retag("run", "--work", work.root).stderr
    assert len(api.rank("tag0", work.root, top=3)) == 3


def test_a_scripted_model_reads_for_a_file(retag, tmp_path, meanings):
    meanings({"cat": np.eye(64)[3]})
    work = from_file(retag, tmp_path, "tests/scripted")
    assert embeddings.text_reader(work)(["a photo of cat."]).argmax() == 3
