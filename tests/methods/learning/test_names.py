"""What the scorer makes of the tags' names, in a made-up world of words and photos."""

import numpy as np

from tests.helpers import read_scores
from tests.world import World


def test_a_narrower_keyword_speaks_for_a_broader_one(tmp_path, retag, meanings):
    world = World(tmp_path)
    for subject in ("bridge", "pizza", "guitar", "tent", "clock"):
        world.shoot(40, subject)
    world.shoot(30, "animal", ["animal"])
    by_meaning, plain = world.shoot(20, "bed", ["horse"], tagged=1), world.shoot(20, "bed")
    meanings(world.words)
    retag("run", *world.save(), "--work", world.work)
    photos, tags, scores = read_scores(world.work)
    animal = dict(zip(photos, scores[:, tags.index("animal")], strict=True))
    assert np.median([animal[p] for p in by_meaning]) > 1.5 * np.median([animal[p] for p in plain])
