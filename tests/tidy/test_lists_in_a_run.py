import numpy as np

from retag.pipeline.knowledge import embeddings
from retag.workdir.artifacts.scores import Scores
from tests.helpers import plant, read_scores, read_table
from tests.models import Scripted
from tests.world import World


def test_a_run_learns_a_lists_keywords_from_their_synonyms_and_adds_them_with_paths(
    retag, tmp_path
):
    (tmp_path / "list.txt").write_text("[All]\n\tTag0\n\tSecond\n\t\t{tag1}\n")
    arguments = *plant(tmp_path / "source", 120, 3).arguments, "--vocabulary", tmp_path / "list.txt"
    retag("run", *arguments, "--work", tmp_path / "w", "--method", "tagvote", "--top", "1")
    assert read_scores(tmp_path / "w")[1] == ["tag0", "Second"]
    rows = read_table(tmp_path / "w")
    added = {(row["photo"], row["path"]) for row in rows if row["action"] == "add"}
    assert {path for _, path in added} == {"All|tag0", "All|Second"}
    has_synonym = {row["photo"] for row in rows if row["tag"] == "tag1"}
    assert has_synonym.isdisjoint(photo for photo, path in added if path == "All|Second")
    assert all(row["score"] for row in rows if row["tag"] == "tag1")


def test_a_run_gives_the_parent_where_two_listed_siblings_are_likely(retag, tmp_path, monkeypatch):
    world = World(tmp_path)
    world.coin("cirrus", like="cloud")
    world.coin("cumulus", like="cloud")
    photos = world.shoot(8, "cloud") + world.shoot(8, "pizza", ["pizza"], tagged=1)
    (tmp_path / "list.txt").write_text("[Weather]\n\tcloud\n\t\tcirrus\n\t\tcumulus\npizza\n")
    monkeypatch.setattr(embeddings, "load_backbone", lambda *_: Scripted(world.words))
    scores = np.zeros((len(photos), 4), np.float32)
    scores[0, :3], scores[1, :3], scores[8:, 3] = (0.1, 0.9, 0.9), (0.9, 0.95, 0.1), 1
    monkeypatch.setattr(Scores, "by_picture", lambda _: scores)
    retag("run", *world.save(), "--vocabulary", tmp_path / "list.txt", "--work", world.work)
    added = [
        (row["photo"], row["path"]) for row in read_table(world.work) if row["action"] == "add"
    ]
    assert added == [(photos[0], "Weather|cloud"), (photos[1], "Weather|cloud|cirrus")]
