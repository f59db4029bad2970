import pytest

from retag.errors import RetagError
from retag.sources.tables.keyword_lists import format_keyword_list
from retag.sources.tables.word_lists import parse_word_list

CLEAN = "[Nature]\n\tSea\n\t\t{Ocean}\n\t\tWave\n\t~Sky\nTown\n\tCafé\n"
ENTRIES = ["Nature|Sea", "Nature|Sea|Wave", "Nature|~Sky", "Town", "Town|Café"]
TABLE = (
    "Include On Export,Export Containing Keywords,Export Synonyms,Person Type Keyword,\n"
    'N,Y,Y,N,Nature\nY,Y,Y,N,\tSea\n,,,,\t\t{Ocean}\nY,Y,Y,N,"\t\tWave"\nY,Y,Y,N,\t~Sky\n'
    "Y,Y,Y,N,Town\nY,Y,Y,N,\tCafé\n"
)


def parse(folder, text, known=()):
    (folder / "list.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return parse_word_list(folder / "list.txt", known)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        TABLE,
        CLEAN.replace("\n", " \r\n\t\r\n"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\t", "    "),
        CLEAN.replace("\t", ";").replace("\n", ";;\n"),
        CLEAN.replace("\t", '"",').replace("Wave", '"Wave"'),
        CLEAN.replace("\t\tWave", "\t\tWave\t\t"),
        "My keywords\n\n# from the old catalogue\n" + CLEAN,
        "Keyword list\n\t" + CLEAN.replace("\n", "\n\t"),
        "\t" + CLEAN.replace("\n", "\n\t"),
    ],
)
def test_every_form_of_a_keyword_list_is_written_back_as_the_clean_one(tmp_path, text):
    listed = parse(tmp_path, text)
    assert listed.entries == ENTRIES
    assert format_keyword_list(listed.tree) == CLEAN


def test_a_name_may_hold_a_comma_and_a_line_may_spell_out_a_path(tmp_path):
    listed = parse(tmp_path, "Places\n\tUSA|Portland, Maine\n")
    assert listed.entries == ["Places", "Places|USA|Portland, Maine"]
    assert format_keyword_list(listed.tree) == "Places\n\tUSA\n\t\tPortland, Maine\n"


def test_a_flat_list_of_the_owners_own_keywords_keeps_its_brackets(tmp_path):
    assert parse(tmp_path, "[draft]\nsea", known=["[draft]", "sea"]).entries == ["[draft]", "sea"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{Ocean}\nSea", "line 1: the synonym {Ocean} follows no keyword"),
        ("Sea\n\n\t{Ocean\n", "line 3: the bracket in {Ocean is not closed"),
        ("Sea\n\tWave\n    Foam", "line 3: it is indented by spaces"),
    ],
)
def test_an_unclear_keyword_list_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(RetagError, match=message):
        parse(tmp_path, text)


def test_a_real_lightroom_list_is_written_back_line_for_line(shared):
    path = shared / "lightroom-keywords.txt"
    lines = [line for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
    assert format_keyword_list(parse_word_list(path, ()).tree).splitlines() == lines
