"""What the scorer makes of the tags' names, in a made-up world of words and photos."""

import numpy as np

from tests.helpers import read_scores
from tests.world import World


def test_a_narrower_keyword_speaks_for_a_broader_one(tmp_path, retag, meanings):
    world = World(tmp_path)
    for subject in ("bridge", "pizza", "guitar", "tent", "clock"):
        world.shoot(40, subject)
    world.shoot(30, "animal", ["animal"])
    horses = world.shoot(40, "horse", ["horse"])
    meanings(world.words)
    retag("run", *world.save(), "--work", world.work)
    photos, tags, scores = read_scores(world.work)
    animal = scores[np.isin(photos, horses), tags.index("animal")]
    assert np.median(animal[:20]) > 1.5 * np.median(animal[20:])
