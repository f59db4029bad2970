import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword, Role
from retag.photos.metadata.reading import read_keywords
from retag.system import limits
from tests.drawn import needs_exiftool, packet, photo


def from_sidecar(folder, content):
    (folder / "a.xmp").write_bytes(content)
    return read_keywords(photo(folder / "a.jpg", flat=["embedded"]), folder / "a.xmp")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"flat": ["Sea", "sea", "cafe\u0301", " ", "CAFÉ"]}, [Keyword("Sea"), Keyword("café")]),
        ({"flat": ["a, b", "24/7", "x|y"]}, [Keyword("a, b"), Keyword("24/7"), Keyword("x|y")]),
        (
            {"flat": ["Birds", "heron"], "lightroom": ["Birds|heron"], "digikam": ["Birds/heron"]},
            [Keyword("heron", ("Birds",)), Keyword("Birds", role=Role.ANCESTOR)],
        ),
        (
            {"flat": ["Birds"], "lightroom": ["Birds", "Birds|heron"]},
            [Keyword("Birds"), Keyword("heron", ("Birds",))],
        ),
        (
            {"lightroom": ["Birds|crane"], "digikam": ["Machines/crane"]},
            [Keyword("crane", ("Birds",)), Keyword("crane", ("Machines",))],
        ),
        (
            {"flat": ["24/7"], "lightroom": ["Bands|AC/DC"], "digikam": ["Bands/AC/DC", "24/7"]},
            [Keyword("AC/DC", ("Bands",)), Keyword("24/7")],
        ),
        (
            {"flat": ["darktable|changed"], "lightroom": ["darktable|format|jpg"]},
            [
                Keyword("jpg", ("darktable", "format"), Role.PROTECTED),
                Keyword("darktable|changed", role=Role.PROTECTED),
            ],
        ),
        (
            {"flat": ["Ada"], "digikam": ["Personen/Familie/Ada"]},
            [Keyword("Ada", ("Personen", "Familie"), Role.PROTECTED)],
        ),
        ({"flat": ["people"]}, [Keyword("people")]),
        ({"flat": []}, []),
        ({"other": "<xmp:Rating>3</xmp:Rating>"}, [Keyword("embedded")]),
        ({"other": "<dc:subject>old mill</dc:subject>"}, [Keyword("old mill")]),
        ({"attributes": 'dc:subject="old mill"'}, [Keyword("old mill")]),
    ],
)
def test_what_the_fields_mean(tmp_path, fields, expected):
    assert from_sidecar(tmp_path, packet(**fields)) == expected


@pytest.mark.parametrize(
    "save",
    [
        lambda data: data + b"\0",
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: b"\r\n<?xml version='1.0'?>" + data,
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.replace(b"lr:", b"lightroom:").replace(b":lr=", b":lightroom="),
    ],
)
def test_the_form_of_a_sidecar_does_not_count(tmp_path, save):
    assert from_sidecar(tmp_path, save(packet(lightroom=["été"]))) == [Keyword("été")]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_iptc_is_read_where_xmp_is_silent(tmp_path, encoding):
    words = ["Brücke".encode(encoding), b"river"]
    assert read_keywords(photo(tmp_path / "a.jpg", words), None) == [
        Keyword("Brücke"),
        Keyword("river"),
    ]
    assert read_keywords(photo(tmp_path / "b.jpg", words, flat=["x"]), None) == [Keyword("x")]


def test_one_odd_photo_does_not_spoil_the_next(tmp_path):
    good = packet(lightroom=["a|b"])
    for name, content in {"odd": good.replace(b"lightroom/1.0", b"x"), "b": good + b"junk"}.items():
        Image.new("RGB", (8, 8)).save(tmp_path / f"{name}.jpg", xmp=content)
    assert read_keywords(tmp_path / "odd.jpg", None) == []
    assert read_keywords(tmp_path / "b.jpg", None) == [Keyword("b", ("a",))]


@needs_exiftool
def test_keywords_are_found_in_every_format(tmp_path):
    pytest.importorskip("pillow_heif").register_heif_opener()
    paths = [tmp_path / f"é.{suffix}" for suffix in ("jpg", "png", "tif", "webp", "heic")]
    for path in paths:
        Image.new("RGB", (64, 64)).save(path)
        assert read_keywords(path, None) == []
    subprocess.run(["exiftool", "-q", "-XMP-lr:HierarchicalSubject=木|桜", *paths], check=True)
    assert [read_keywords(path, None) for path in paths] == [[Keyword("桜", ("木",))]] * 5


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (packet(flat=["a"])[:-30], "a.xmp is not well-formed XML"),
        (b"<html/>", "a.xmp is not XMP"),
        (b'<!DOCTYPE x [<!ENTITY e "text">]>' + packet(flat=["a"]), "a.xmp is not XMP"),
        (packet(flat=["x" * (limits.TAG_CHARACTERS + 1)]), "over 1,000 characters"),
        (packet(flat=["a"]).ljust(limits.SIDECAR_BYTES + 1), "over 16 MiB"),
    ],
    ids=["cut off", "foreign", "entities", "long tag", "large"],
)
def test_a_bad_sidecar_gives_its_reason(tmp_path, content, reason):
    with pytest.raises(UnreadablePhoto, match=reason):
        from_sidecar(tmp_path, content)


def test_input_at_the_limits_is_taken(tmp_path):
    longest = "x" * limits.TAG_CHARACTERS
    content = packet(flat=[longest]).ljust(limits.SIDECAR_BYTES)
    assert from_sidecar(tmp_path, content) == [Keyword(longest)]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 700), st.integers(0, 255)), max_size=3))
def test_damage_gives_keywords_or_a_reason(tmp_path_factory, damage):
    path = photo(tmp_path_factory.getbasetemp() / "hurt.jpg", [b"river"], lightroom=["a|b"])
    data = bytearray(path.read_bytes())
    for place, value in damage:
        data[place] = value
    path.write_bytes(data)
    try:
        keywords = read_keywords(path, None)
    except UnreadablePhoto as reason:
        assert damage and str(reason)
    else:
        assert all(keyword.text.encode() for keyword in keywords)
        assert damage or keywords == [Keyword("b", ("a",))]
