import pytest

from retag.keywords import lexicon
from retag.keywords.keyword import Role
from retag.keywords.kinds import evident_kind
from retag.keywords.meaning import keyword
from retag.types import KINDS


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (("Familie", "Anna"), ("person", "branch")),
        (("ORTE", "Österreich", "Wien"), ("place", "branch")),
        (("Hallstatt",), ("place", "fields")),
        (("2019-07-04",), ("date", "name")),
        (("Tuscany 2019",), ("event", "name")),
        (("EF 50mm",), ("equipment", "name")),
        (("NIKON",), ("equipment", "name")),
        (("Animals", "dog"), None),
        (("red",), None),
        (("7",), None),
    ],
)
def test_kinds_that_need_no_model(path, expected):
    assert evident_kind(path, {"hallstatt": "place"}) == expected


def test_the_lists_name_every_kind_and_no_other():
    assert set(lexicon.kinds().values()) == {*KINDS, "quality"}
    assert set(lexicon.branches().values()) < set(KINDS)


def test_a_starter_subject_comes_back_from_a_sidecar_as_a_subject():
    paths = [(subject.heading, subject.name) for subject in lexicon.subjects()]
    assert len({name for _, name in paths}) == len(paths) > 250
    assert [
        path for path in paths if keyword(path).role != Role.OWN or evident_kind(path, {})
    ] == []
