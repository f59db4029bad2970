import pytest
from hypothesis import given
from hypothesis import strategies as st

from retag.errors import RetagError
from retag.tags.vocabulary import ancestors_of
from retag.tidy.changes import ACTIONS, Change, KeywordTree, normalised, resolve

NAMES = [
    "Sea",
    "sea",
    "ocan",
    "ocean",
    "Pets",
    "Pets|dog",
    "Pets|cat",
    "Cars",
    "Cars|cat",
    "a\xa0b",
]


def outcome(plan, names=NAMES):
    return resolved(plan, names)[0]


def resolved(plan, names=NAMES):
    rows = (row.split(",") for row in plan.split("; "))
    changes = [Change(*row)._replace(origin=f"line {line}") for line, row in enumerate(rows, 1)]
    return resolve(KeywordTree(names), list(map(normalised, changes)))


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ("ocan,merge,ocean", {"ocan": "ocean"}),
        ("OCAN, Rename ,Ocean", {"ocan": "ocean"}),
        ("ocean,rename,Ocean", {"ocean": "Ocean"}),
        ("Sea,merge,sea", {"Sea": "sea"}),
        ("sea,delete", {"Sea": None, "sea": None}),
        ("sea,delete; Sea,keep", {"sea": None}),
        ("a b,rename,ab", {"a\xa0b": "ab"}),
        ("dog,rename,hound", {"Pets|dog": "Pets|hound"}),
        ("dog,move,|", {"Pets|dog": "dog"}),
        ("ocean,move,Land | Water", {"ocean": "Land|Water|ocean"}),
        ("ocean,move,Water|ocean", {"ocean": "Water|ocean"}),
        ("ocean,move,dog", {"ocean": "Pets|dog|ocean"}),
        ("ocan,merge,ocean; ocean,move,Water", {"ocan": "Water|ocean", "ocean": "Water|ocean"}),
        ("Cars,rename,Autos", {"Cars": "Autos", "Cars|cat": "Autos|cat"}),
        ("Cars,delete", {"Cars": None, "Cars|cat": "cat"}),
        ("Cars,merge,pets", {"Cars": "Pets", "Cars|cat": "Pets|cat"}),
        (
            "ocean,move,Cars|Wet; Cars,move,All",
            {"ocean": "All|Cars|Wet|ocean", "Cars": "All|Cars", "Cars|cat": "All|Cars|cat"},
        ),
    ],
)
def test_each_keyword_gets_its_new_name(plan, expected):
    assert outcome(plan) == expected


@pytest.mark.parametrize(
    ("plan", "parts"),
    [
        ("ocan,split,OCEAN;Bath;dog;", ["ocean", "Bath", "Pets|dog"]),
        ("dog,split,hound;Sport | hunting", ["Pets|hound", "Sport|hunting"]),
        ("ocan,split,ocean;dog; ocean,move,Water; Pets,delete", ["Water|ocean", "dog"]),
    ],
)
def test_the_parts_of_a_split_are_the_keywords_of_their_names_or_new_ones_beside_it(plan, parts):
    renames, splits = resolved(plan)
    assert [(renames[name], found) for name, found in splits.items()] == [(None, parts)]


def test_a_no_break_space_is_merged_although_the_table_shows_a_plain_one():
    assert outcome("a b,merge,a b; a b,keep", ["a b", "a\xa0b"]) == {"a\xa0b": "a b"}


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("sea,keep; ocean,join,sea", "line 2: the action must be one of"),
        (
            "sea,keep; oceans,delete",
            r"line 2: no photo has the keyword 'oceans' \(there is 'ocean'",
        ),
        ("ocan,merge,lake", "line 1: no photo has the keyword 'lake'; .* use rename"),
        ("ocan,merge,ocean; ocean,merge,ocan", "line 1: .* cycle: ocan → ocean → ocan"),
        ("ocan,rename,ocean; ocean,rename,ocan", "line 1: .* cycle"),
        ("ocan,merge,ocan", "line 1: .* cycle"),
        ("Pets,move,Pets|dog", "line 1: .* cycle"),
        ("cat,delete", "'cat' may be 'Pets|cat', 'Cars|cat'"),
        ("ocan,delete; ocan,keep", r"line 2: 'ocan' already has another change \(line 1"),
        ("ocan,merge,ocean; ocean,delete", "line 1: .* which is deleted"),
        ("ocan,split,", "give two or more keywords"),
        ("ocan,split,sea;sky; ocean,merge,ocan", "line 2: .* which is split"),
        ("ocan,split,cat;sky", "'cat' may be"),
        ("ocan,move,", "give its new parent"),
        ("ocan,rename,a\nb", "control character"),
        ("ocan,rename," + "x" * 1001, "at most 1,000"),
    ],
    ids=lambda text: text[:30],
)
def test_a_plan_that_makes_no_sense_is_refused_with_its_line(plan, message):
    with pytest.raises(RetagError, match=message):
        outcome(plan)


def test_an_endless_chain_is_refused_without_a_traceback():
    names = list(map(str, range(3000)))
    with pytest.raises(RetagError, match="chain of over"):
        outcome("; ".join(f"{n},move,{n + 1}" for n in range(2999)), names)


PLAIN = [name for name in NAMES if name != "Sea"]
ROW = st.tuples(
    st.sampled_from(PLAIN), st.sampled_from(ACTIONS), st.sampled_from([*PLAIN, "new", "sea;new"])
)


@given(st.lists(ROW, min_size=1, max_size=4, unique_by=lambda row: row[0]))
def test_the_order_of_a_plan_does_not_matter_and_only_what_is_asked_is_deleted(rows):
    def attempt(rows):
        try:
            return outcome("; ".join(map(",".join, rows)), PLAIN)
        except RetagError:
            return None

    renames = attempt(rows)
    assert renames == attempt(rows[::-1])
    asked = {keyword: action for keyword, action, _ in rows if action != "keep"}
    for old, new in (renames or {}).items():
        assert (new is None) == (asked.get(old) in ("delete", "split"))
        assert not asked.keys().isdisjoint([old, *ancestors_of(old)])
