import pytest
from hypothesis import given
from hypothesis import strategies as st

from retag.errors import RetagError
from retag.keywords import clean_text
from retag.sources.tables.word_lists import read_word_list
from tests.helpers import plant, read_scores

CLEAN = ["sea", "blue sky", "Animals|dog"]


def read(folder, text, known=()):
    (folder / "list.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_word_list(folder / "list.txt", known)


@pytest.mark.parametrize("known", [(), CLEAN])
@pytest.mark.parametrize(
    "text",
    [
        "sea\nblue sky\nAnimals|dog\n",
        "\ufeffsea \r\n\r\n blue\u00a0sky\r\nAnimals | dog\r\nsea",
        "sea\n\nblue sky\rAnimals|dog",
        "sea, blue sky, Animals|dog",
        "sea;\nblue sky;\nAnimals|dog;\n;\n",
        "sea\tblue sky\n\tAnimals|dog",
        '"sea"\n"blue sky" \n"Animals|dog",',
        "'sea', “blue sky”; „Animals|dog“",
        '[\n "sea",\n "blue sky",\n "Animals|dog"\n]',
        "- sea\n* blue sky\n3. Animals|dog",
        "# mine\nsea\nblue sky\n## more\nAnimals|dog",
        "Tag\nsea\nblue sky\nTag\nAnimals|dog",
        "Tags to leave out\nsea\nblue sky\nAnimals|dog",
        "Leave out:\nsea, blue sky, Animals|dog",
        "What I like best,,\n,,\nsea,,\nblue sky,,\nAnimals|dog,,",
        "sep=;\nUses;Keyword\n3;sea\n2;blue sky\n1;Animals|dog",
        'Spring report\n""\nsea\nblue sky\nAnimals|dog',
        "Details,Values\ntag,uses\n,-\nsea,3\nblue sky,2\nAnimals|dog,1",
        "sea,30\nblue sky,20\nAnimals|dog,1",
    ],
)
def test_every_form_says_the_same(tmp_path, text, known):
    assert read(tmp_path, text, known) == CLEAN


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ('"Portland, Maine", sea', ["Portland, Maine", "sea"]),
        ('the "big" tree\n"a ""b"""', ['the "big" tree', 'a "b"']),
        ("'90s\nrock 'n' roll\n#sunset\n2019", ["'90s", "rock 'n' roll", "#sunset", "2019"]),
        ("tags", ["tags"]),
        ("cat\ndog tags\nlabel\nsea", ["cat", "dog tags", "label", "sea"]),
        ("golden gate bridge\nsea", ["golden gate bridge", "sea"]),
        ("", []),
    ],
)
def test_an_entry_stays_whole(tmp_path, text, entries):
    assert read(tmp_path, text) == entries


TAG = st.text("ab1 ,;|#-:'\"", min_size=1, max_size=6).map(clean_text).filter(bool)


@given(st.lists(TAG | st.sampled_from(["tags", "dog tags", "name"]), unique=True))
def test_the_owners_tags_one_a_line_are_read_as_they_are(tmp_path_factory, tags):
    assert read(tmp_path_factory.getbasetemp(), "\n".join(tags), map(str.upper, tags)) == tags


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('"sea\ndog', "not closed"),
        ("x" * 1001, "over 1,000 characters"),
        (b"caf\x81\x8d", "not UTF-8"),
    ],
    ids=["quote", "long", "encoding"],
)
def test_an_unclear_list_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(RetagError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("option", "tags"),
    [("--deny", {"tag2"}), ("--allow", {"tag0", "tag1"}), ("--vocabulary", {"tag0", "tag1"})],
)
def test_a_run_takes_a_list_as_it_was_typed(retag, tmp_path, option, tags):
    (tmp_path / "list.txt").write_text('My tags\n\nTAG0, "tag1";\n')
    arguments = *plant(tmp_path / "source", 60, 3).arguments, option, tmp_path / "list.txt"
    assert "took 'My tags' for a title" in retag("run", *arguments, "--work", tmp_path / "w").stderr
    assert set(read_scores(tmp_path / "w")[1]) == tags
