from retag.keywords import Keyword, Role
from retag.tags.vocabulary import build_vocabulary


def pictures(*lines):
    def keyword(text):
        *parents, leaf = text.split("|")
        return Keyword(leaf, tuple(parents), Role.PROTECTED if "People" in parents else Role.OWN)

    return [[keyword(text) for text in line.split()] for line in lines]


def test_case_and_unicode_form_do_not_count_and_the_usual_spelling_wins():
    vocabulary = build_vocabulary(pictures("Café dog", "cafe\u0301", "Café CAFÉ", "dog", "cat"), 2)
    assert vocabulary.names == ["Café", "dog"]
    assert vocabulary.column(Keyword("CAFE\u0301")) == 0
    assert vocabulary.column(Keyword("cat")) is None


def test_one_leaf_under_two_parents_is_two_tags():
    vocabulary = build_vocabulary(
        pictures("Cars|Jaguar Pets|dog", "Cats|Jaguar Pets|dog", "dog"), 1
    )
    assert vocabulary.names == ["dog", "Cars|Jaguar", "Cats|Jaguar"]
    assert vocabulary.paths[0] == ("Pets", "dog")
    assert vocabulary.column(Keyword("jaguar", ("cats",))) == 2


def test_a_persons_name_is_never_a_tag_even_where_it_is_flat_or_listed():
    library = pictures("People|Ada sea", "Ada sea", "Ada")
    assert build_vocabulary(library, 1).names == ["sea"]
    assert build_vocabulary(library, 1, listed=["Ada", "sea"]).names == ["sea"]


def test_a_list_replaces_min_uses_and_may_name_unused_tags():
    library = pictures("a b c", "a b c")
    assert build_vocabulary(library, 9, listed=["B", "new", "b"]).names == ["b", "new"]
    assert build_vocabulary(library, 1, allow=["A", "b", "z"], deny=["B"]).names == ["a"]


def test_a_list_gives_its_parents_to_a_flat_keyword_and_leaves_the_owners_own():
    listed = ["Life|Dog", "Life|Cat"]
    vocabulary = build_vocabulary(pictures("dog Pets|cat"), 1, listed)
    assert vocabulary.paths == [("Life", "dog"), ("Pets", "cat")]
    assert build_vocabulary(pictures("dog Pets|cat"), 1, deny=listed).names == ["cat"]
