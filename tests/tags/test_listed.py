from pathlib import Path

from retag.sources.tables.keyword_lists import parse_keyword_list


def paths_in(text):
    return [keyword.full_name for keyword in parse_keyword_list(text, Path("list.txt"))]


def test_a_tilde_is_part_of_the_name():
    assert paths_in("~1~DATES\n\t2019") == ["~1~DATES", "~1~DATES|2019"]


def test_what_is_indented_under_a_synonym_belongs_to_its_keyword():
    found = paths_in("Sea\n\t{Ocean}\n\t\tWave\n\t\t\tSurf\n\tTide\nSky")
    assert found == ["Sea", "Sea|Wave", "Sea|Wave|Surf", "Sea|Tide", "Sky"]
