"""A dated library, whose features come with no names."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from retag import api
from tests import drawn
from tests.helpers import read_table

VIENNA, HOME = (48.21, 16.37), (52.52, 13.40)


@pytest.mark.parametrize("tag", ["Orte|Wien", "Grand Tour"])
def test_a_tag_fills_its_trip_and_reaches_no_lookalike_outside_it(tmp_path, tag):
    rng, source, features = np.random.default_rng(0), tmp_path / "photos", {}
    street, dog, garden = 3 * np.eye(3, 32)

    def shoot(name, look, time, position=None, tags=()):
        fields = {"lightroom": tags} if tags else {}
        drawn.photo(source / name, exif=drawn.exif(time, position), **fields)
        features[name] = look + rng.normal(size=32) / 2

    start = datetime(2024, 5, 10, 9)
    for n in range(40):
        time = start + timedelta(days=n // 10, minutes=20 * (n % 10))
        shoot(
            f"trip{n}.jpg",
            street if n % 5 else dog,
            time,
            VIENNA if n % 3 else None,
            [tag] * (n % 4 > 0),
        )
    shoot("back home.jpg", street, start + timedelta(days=3, hours=12), HOME)
    for n in range(120):
        time = start + timedelta(days=20 + 3 * (n // 3), minutes=n)
        shoot(f"other{n}.jpg", (street, dog, garden)[n % 3], time, None, ["dog"] * (n % 6 == 1))
    np.savez(tmp_path / "f.npz", photos=list(features), features=list(features.values()))
    summary = api.run(source, tmp_path / "work", features=tmp_path / "f.npz")

    added = [(r["tag"], r["photo"]) for r in read_table(tmp_path / "work") if r["action"] == "add"]
    leaf = tag.split("|")[-1]
    assert {photo for name, photo in added if name == leaf} == {
        f"trip{n}.jpg" for n in range(0, 40, 4)
    }
    assert ("dog", "other4.jpg") in added
    assert {found.tag: found.kind for found in summary.descriptions}[leaf] in ("place", "event")


def test_addresses_are_added_only_on_request(tmp_path):
    source, rng = tmp_path / "photos", np.random.default_rng(0)
    names = [f"{number}.jpg" for number in range(6)]
    for number, name in enumerate(names):
        drawn.photo(source / name, exif=drawn.exif(datetime(2024, 5, 1 + number), (45.44, 4.39)))
    np.savez(tmp_path / "f.npz", photos=names, features=rng.normal(size=(6, 32)))

    def added(**settings):
        api.run(source, tmp_path / "work", features=tmp_path / "f.npz", **settings)
        return [row["path"] for row in read_table(tmp_path / "work") if row["action"] == "add"]

    assert added() == []
    assert added(geocode=True) == ["France|Auvergne-Rhône-Alpes|Saint-Étienne"] * 6
