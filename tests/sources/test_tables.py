import csv
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retag.errors import RetagError
from retag.export.tag_tables import as_csv, as_jsonl
from retag.keywords import Keyword, Role, clean_text, fold
from retag.sources.tables.rows import read_rows
from retag.sources.tables.tags import match_photos, read_tag_table


def read(path, text=None):
    if text is not None:
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return {photo: [tag.text for tag in tags] for photo, tags in read_tag_table(path).items()}


@pytest.mark.parametrize(
    "text",
    [
        "photo,tag\na.jpg,blue sky\na.jpg,007\nb.jpg,café\n",
        "\ufeffPhoto;TAG\r\na.jpg;blue sky\r\na.jpg;007\r\nb.jpg;café",
        'sep=;\nphoto;tags\na.jpg;"blue sky;007"\nb.jpg;café\n',
        "File Name\tKeywords\na.jpg\tblue sky, 007\nb.jpg\tcafé\n",
        'My photos, 2024\n,\n\nphoto,tags,\na.jpg,"blue sky, 007",\n,\nb.jpg,café,\n',
        ',id,tags,photo,rating\n,1,"blue sky; 007",a.jpg,5\n,2,café,b.jpg,3\n',
        'photo , tags\na.jpg , "blue\u00a0sky|007" \nb.jpg , cafe\u0301\n',
        "photo,tag 1,tag 2\na.jpg,blue sky,007\nb.jpg,café\n",
        "photo,tags\na.jpg,blue sky,007\nphoto,tags\nb.jpg,café\n",
        'photo,tags\na.jpg,"blue sky\n007"\nb.jpg,café\n',
        "file,labels\na.jpg,\"['blue sky', '007']\"\nb.jpg,[np.str_('café')]\n",
        'file;labels\na.jpg;["blue sky","007"]\nb.jpg;["caf\\u00e9"]\n',
        "file\tlabel\na.jpg\t[blue sky, 007]\nb.jpg\t[café]\n",
        "file\tclasses\na.jpg\t('blue sky', '007')\nb.jpg\t('café',)\n",
        "id,blue sky,007,café,width\na.jpg,1.0e+00,TRUE,-1,640\nb.jpg,,no,x,480\nTotal,1,1,1,9\n",
        "a.jpg,blue sky\na.jpg,007\nb.jpg,café\n",
        "a.jpg;blue sky, 007\nb.jpg;café\n",
        "```csv\na.jpg,blue sky,007\nb.jpg,café\n```\n",
        "photo,tag,score,action\na.jpg,blue sky,,keep\na.jpg,007,1,add\nb.jpg,café,,keep\n"
        "b.jpg,dog,0,remove\n",
        '{"photo": "a.jpg", "tags": ["blue sky", "007"]}\n\n{"photo": "b.jpg", "tag": "café"}\n',
        '{"File": "a.jpg", "Keywords": "blue sky, 007"}\n{"File": "b.jpg", "Keywords": "café"}',
    ],
)
def test_every_form_says_the_same(tmp_path, text):
    assert read(tmp_path / "t.txt", text) == {"a.jpg": ["blue sky", "007"], "b.jpg": ["café"]}


@pytest.mark.parametrize(
    ("name", "text", "tags"),
    [
        ("t.csv", 'photo,tag\na.jpg,"Portland, Maine"\n', ["Portland, Maine"]),
        ("t.csv", 'photo,tags\na.jpg,"Portland, Maine; sea"\n', ["Portland, Maine", "sea"]),
        ("t.csv", 'photo,tag\na.jpg,the "big" tree\n', ['the "big" tree']),
        ("t.csv", 'photo,tag\na.jpg,"the ""big"" , tree"\n', ['the "big" , tree']),
        ("t.csv", "photo,tag\na.jpg,'90s\n", ["'90s"]),
        ("t.csv", "photo,tags\na.jpg\n", []),
        ("t.json", '[{"SourceFile": "a.jpg", "Subject": [2019, 1.50]}]', ["2019", "1.50"]),
    ],
)
def test_a_tag_stays_whole(tmp_path, name, text, tags):
    assert read(tmp_path / name, text) == {"a.jpg": tags}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (b"photo,tag\na.jpg,\x81\x8d", "not UTF-8"),
        ('{"file_name": "a.jpg", "objects": {"category": [0]}}', "`objects` are not read"),
        (b"PK\x03\x04 and no more", "is damaged"),
        ("photo,tag\na.jpg,x".encode("utf-16-le"), "NUL byte"),
        ("photo,rating\na.jpg,5", "needs a row of headings"),
        ("photo,tag\na.jpg,Portland, Maine", "more cells than there are headings"),
        ('photo,tag\na.jpg,"sea\nb.jpg,sky\n', "line 2: check the quotation marks"),
        ("photo,tag\na.jpg,sea\n,sky", "'sky' names no photo"),
        ("photo,tag\na.jpg," + "x" * 1001, "over 1,000 characters"),
        ('{"photo": "a.jpg", "tags": []}\n{"photo": "b.jpg", "tags": [', "line 2"),
        pytest.param(
            "photo,tag\na.jpg," + "x" * 10**6, "line 2: a (cell is too|tag .*) long", id="huge"
        ),
        ('{"photo": "a.jpg", "tags": [], "unconfirmed": true}', "tags must be text"),
        ('{"photo": "a.jpg", "tags": [{"name": "x"}]}', "tags must be text"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(RetagError, match=message):
        read(tmp_path / "t.csv", text)


@pytest.mark.parametrize(
    ("name", "index"),
    [
        ("2019\\a.jpg", 0),
        ("./2021/A.JPG", 1),
        ("C:\\Users\\me\\Pictures\\2021\\a.jpg", 1),
        ("/pictures/2019/a.jpg", 0),
        ("château one.jpg", 2),
        ("château\u202fone", 2),
        ("a.jpg", None),
        ("2020/a.jpg", None),
    ],
)
def test_names_are_matched_loosely_but_never_guessed(name, index):
    names = ["2019/a.jpg", "2021/a.jpg", "x/cha\u0302teau one.jpg"]
    matched, unmatched = match_photos({name: [Keyword("t")]}, names, Path("/home/me/Pictures"))
    assert matched == [[Keyword("t")] if i == index else [] for i in range(3)]
    assert unmatched == ([name] if index is None else [])


def test_a_title_and_empty_rows_are_dropped(tmp_path):
    (tmp_path / "t").write_text("Counts\n\ntag;count\n sea ;1,200;\n")
    assert read_rows(tmp_path / "t") == [["tag", "count"], ["sea", "1,200"]]


def test_a_tags_csv_gives_only_confirmed_additions_as_the_owners(tmp_path):
    (tmp_path / "tags.csv").write_text(
        "photo,tag,score,action,confidence,reviewed,path\n"
        "a.jpg,sea,1,keep,,,\na.jpg,sky,1,add,,yes,\na.jpg,gull,1,add,0.9,,Birds|gull\n"
    )
    assert read_tag_table(tmp_path / "tags.csv") == {
        "a.jpg": [Keyword("sea"), Keyword("sky"), Keyword("gull", role=Role.MACHINE)]
    }


TAG = st.text("=+-@'\",;|<>&\\/ \n\tab1é桜", min_size=1, max_size=6).map(clean_text).filter(bool)
KEYWORD = st.builds(Keyword, TAG, st.just(()), st.sampled_from([Role.OWN, Role.MACHINE]))
TAGS = st.lists(KEYWORD, max_size=3, unique_by=lambda keyword: fold(keyword.text))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.dictionaries(TAG.map("{}.jpg".format), TAGS))
def test_exported_tables_hold_no_formula_and_come_back_unchanged(tmp_path_factory, table):
    path = tmp_path_factory.getbasetemp() / "exported.csv"
    path.write_bytes(as_csv(table))
    assert read_tag_table(path) == table
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)
    if table:
        path.write_bytes(as_jsonl(table))
        assert read_tag_table(path) == table


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.sampled_from(["", "photo,tag\n", "tags;photo\n", '{"photo": ', "sep="]),
    st.text('ab.jpg,;\t"\n\r{}[]:\\ ', max_size=30),
)
def test_any_text_gives_a_table_or_a_message(tmp_path_factory, start, rest):
    try:
        table = read(tmp_path_factory.getbasetemp() / "any.csv", start + rest)
    except RetagError as error:
        assert "any.csv" in str(error)
    else:
        assert all(photo and all(tags) for photo, tags in table.items())
