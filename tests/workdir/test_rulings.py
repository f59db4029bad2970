import pytest

from retag.errors import UsageError
from retag.tags.rulings import Rulings
from retag.workdir.history.rulings import Ruling, read_rulings, set_rulings


def test_reading_creates_nothing(tmp_path):
    assert read_rulings(tmp_path) == Rulings() and not list(tmp_path.iterdir())


def test_rulings_are_folded_and_each_can_be_taken_back(tmp_path):
    set_rulings(tmp_path, [Ruling("BW", "never"), Ruling("Wien", "kind", "event")])
    set_rulings(tmp_path, [Ruling("wien", "kind", "Place"), Ruling("Nubes", "same", "clouds")])
    assert read_rulings(tmp_path) == Rulings({"bw"}, {"wien": "place"}, [("clouds", "nubes")])
    for ruling in Ruling("bw", "never"), Ruling("WIEN", "kind"), Ruling("clouds", "same", "nubes"):
        set_rulings(tmp_path, withdrawn=[ruling])
    assert read_rulings(tmp_path) == Rulings()


def test_the_later_of_same_and_apart_stands(tmp_path):
    set_rulings(tmp_path, [Ruling("sea", "same", "mar"), Ruling("sea", "apart")])
    assert read_rulings(tmp_path) == Rulings(apart={"sea"})
    set_rulings(tmp_path, [Ruling("mar", "same", "sea")])
    assert read_rulings(tmp_path) == Rulings(same=[("mar", "sea")])


@pytest.mark.parametrize(
    "ruling",
    [("sea", "kind", "wet"), ("sea", "same", "SEA"), ("sea", "same"), (" ", "never"), ("a", "b")],
)
def test_one_senseless_ruling_saves_none(tmp_path, ruling):
    with pytest.raises(UsageError):
        set_rulings(tmp_path, [Ruling("bw", "never"), Ruling(*ruling)])
    assert read_rulings(tmp_path) == Rulings()
