import pytest

from retag.keywords import Role, branch_kind, branch_name
from retag.photos.metadata.meaning import keyword
from retag.tags import lexicon
from retag.tags.markers import judges_people, listed_kind
from retag.types import KINDS


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("2019-07-04", "date"),
        ("Sold 2019", None),
        ("EF 50mm", "equipment"),
        ("NIKON", "equipment"),
        ("Needs-Editing", "group"),
        ("red", "quality"),
        ("7", None),
    ],
)
def test_kinds_that_need_no_model(name, kind):
    assert listed_kind(name) == kind


def test_the_nearest_known_branch_counts():
    assert branch_kind(["ORTE", "Österreich"]) == "place"
    assert branch_kind(["~2~LOCATIONS"]) == branch_kind(["[01 Where]"]) == "place"
    assert branch_kind(["Hobbies"]) is None
    assert (branch_name("place", "de"), branch_name("Animals", "fi")) == ("Orte", "Animals")
    assert keyword(("Familie", "Anna")).role == keyword(("_Amis", "Luc")).role == Role.PROTECTED
    assert keyword(("People", "Clothes", "Dress")).role == Role.OWN
    assert keyword(("People", "Cousins", "Rose")).role == Role.PROTECTED


@pytest.mark.parametrize(
    ("name", "judges"),
    [
        ("Terrorists", True),
        ("poor old man", True),
        ("asian women", True),
        ("drug_addict", True),
        ("przestępca", True),
        ("犯罪者", True),
        ("old man", False),
        ("black", False),
        ("Asian elephant", False),
        ("skinny jeans", False),
    ],
)
def test_judgements_of_people(name, judges):
    assert judges_people(name, None) == judges


def test_a_judging_word_counts_only_in_its_own_language():
    assert judges_people("gras", "ro") and not judges_people("Gras", "de")


def test_the_lists_name_every_kind_and_every_language():
    import wordfreq

    assert set(lexicon.kinds().values()) == {*KINDS, "quality", "landmark", "judgement"}
    for listed in map(lexicon.kinds_in, ("known", "markers")):
        assert set(listed.values()) < set(KINDS)
    languages = set(wordfreq.available_languages("small"))
    assert set(lexicon.phrasebooks()) == languages < set(lexicon.words_in("judgements"))
    for sentences, words in lexicon.phrasebooks().values():
        assert [form.count("{}") for form in sentences] == [1, 1] and len(words) == 12


def test_a_starter_subject_comes_back_from_a_sidecar_as_a_subject():
    paths = [(subject.heading, subject.name) for subject in lexicon.subjects()]
    assert len({name for _, name in paths}) == len(paths) > 250
    for path in paths:
        assert keyword(path).role == Role.OWN and branch_kind(path[:1]) in (None, "subject")
        assert listed_kind(path[1]) in ("subject", "quality") and not judges_people(path[1], "en")
