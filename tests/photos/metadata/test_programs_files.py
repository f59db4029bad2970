"""Keywords where, and as, photo programs leave them."""

import subprocess
from xml.sax.saxutils import escape

import pytest
from PIL import ExifTags, Image

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword, Role
from retag.photos.metadata.facts import read_facts
from retag.photos.metadata.reading import read_keywords
from retag.workdir.artifacts.collection import Collection
from tests.drawn import needs_exiftool, packet, photo

BADGER, SEA = Keyword("badger", ("Animals",)), Keyword("sea")
MICROSOFT, ACDSEE = "http://ns.microsoft.com/photo/1.0", "http://ns.acdsee.com/iptc/1.0/"


def listing(namespace, name, *texts):
    items = "".join(f"<rdf:li>{text}</rdf:li>" for text in texts)
    return f'<v:{name} xmlns:v="{namespace}"><rdf:Bag>{items}</rdf:Bag></v:{name}>'


def categories(tree):
    return f'<v:categories xmlns:v="{ACDSEE}">{escape(tree)}</v:categories>'


def sidecar(path, **fields):
    path.write_bytes(packet(**fields))
    return path


def exiftool(*arguments):
    subprocess.run(["exiftool", "-q", "-m", "-overwrite_original", *arguments], check=True)


VENDORS = [
    listing(f"{MICROSOFT}/", "LastKeywordXMP", "Animals/badger", "f/2.8 &amp; up"),
    listing(MICROSOFT, "LastKeywordIPTC", "Animals/badger", "f/2.8 &amp; up"),
    listing(ACDSEE, "keywords", "Animals|badger", "f/2.8 &amp; up"),
    listing("http://ns.iview-multimedia.com/mediapro/1.0/", "CatalogSets", "Animals|badger")
    + listing("http://ns.microsoft.com/expressionmedia/1.0/", "CatalogSets", "f/2.8 &amp; up"),
    categories(
        '<Categories><Category Assigned="0">Animals<Category Assigned="1">badger</Category>'
        '</Category><Category Assigned="1">f/2.8 & up</Category></Categories>'
    ),
]


@pytest.mark.parametrize("field", VENDORS, ids=range(len(VENDORS)))
def test_a_vendors_field_counts_where_the_standard_ones_are_silent(tmp_path, field):
    path, both = tmp_path / "a.jpg", [BADGER, Keyword("f/2.8 & up")]
    assert read_keywords(photo(path, other=field)) == both
    assert read_keywords(photo(path, flat=["x"]), sidecar(tmp_path / "a.xmp", other=field)) == both
    assert read_keywords(path, sidecar(tmp_path / "a.xmp", other=field, flat=[])) == []
    assert read_keywords(photo(path, [b"sea"], other=field)) == [SEA]
    assert read_keywords(photo(path, other=field, flat=["badger", "sea"])) == [BADGER, SEA]
    assert read_keywords(photo(path, other=field, flat=["Animals/badger"])) == [BADGER]


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_windows_own_keywords(tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.XPKeywords] = "Möwe; 桜;a, b;on/off;\0".encode("utf-16-le")
    Image.new("RGB", (8, 8)).save(tmp_path / f"a.{suffix}", exif=exif)
    found = read_keywords(tmp_path / f"a.{suffix}")
    assert found == list(map(Keyword, ["Möwe", "桜", "a, b", "on/off"]))
    assert read_keywords(photo(tmp_path / "b.jpg", [b"sea"], exif.tobytes())) == [SEA]


def test_iptc_that_is_not_utf8_is_windows_1252(tmp_path):
    words = ["l’œuf", "5 €", "Šibenik"]
    path = photo(tmp_path / "a.jpg", [word.encode("cp1252") for word in words])
    assert read_keywords(path) == list(map(Keyword, words))


@needs_exiftool
@pytest.mark.parametrize("kind", ["gif", "extended"])
def test_xmp_that_exiv2_does_not_reach(tmp_path, kind):
    path = tmp_path / ("a.gif" if kind == "gif" else "a.jpg")
    Image.new("RGB", (8, 8)).save(path)
    words = [f"{number} {'é' * 400}" for number in range(200 if kind == "extended" else 2)]
    exiftool(*(f"-XMP:Subject={word}" for word in words), "-XMP:PersonInImage=Ada", path)
    assert (b"HasExtendedXMP" in path.read_bytes()) == (kind == "extended")
    assert read_keywords(path) == list(map(Keyword, words))
    assert read_facts(path).people == ("Ada",)


def test_big_tiff(tmp_path):
    fields = {ExifTags.Base.XMLPacket: packet(lightroom=["Animals|badger"])}
    Image.new("RGB", (8, 8)).save(tmp_path / "a.tif", big_tiff=True, tiffinfo=fields)
    assert (tmp_path / "a.tif").read_bytes().startswith(b"II+")
    assert read_keywords(tmp_path / "a.tif") == [BADGER]


@pytest.mark.parametrize(
    ("first", "expected"), [({}, ["second"]), ({"flat": ["first"]}, ["first"]), ({"flat": []}, [])]
)
def test_of_two_sidecars_the_first_that_speaks_of_keywords_wins(tmp_path, first, expected):
    sidecars = (
        sidecar(tmp_path / "a.jpg.xmp", **first),
        sidecar(tmp_path / "a.xmp", flat=["second"]),
    )
    found = read_keywords(photo(tmp_path / "a.jpg", flat=["embedded"]), *sidecars)
    assert found == list(map(Keyword, expected))


def test_a_raws_sidecar_adds_to_the_keywords_in_its_jpeg(tmp_path):
    files = photo(tmp_path / "a.JPG", [b"sea"]), sidecar(tmp_path / "a.xmp", flat=["tarn"])
    assert read_keywords(*files) == [Keyword("tarn")]
    (tmp_path / "a.NEF").touch()
    assert read_keywords(*files) == [Keyword("tarn"), SEA]


@pytest.mark.parametrize("fields", [("flat", "digikam"), ("flat", "lightroom", "digikam")])
def test_a_slash_in_every_field_parts_levels_unless_it_is_in_a_name(tmp_path, fields):
    names = ["f/2.8", "24/7", "AC/DC", "b/w", "1/250 s"]
    texts = ["Animals/badger", "2019/UK/Bath", *names]
    found = read_keywords(photo(tmp_path / "a.jpg", **dict.fromkeys(fields, texts)))
    assert sorted(found) == sorted([BADGER, Keyword("Bath", ("2019", "UK")), *map(Keyword, names)])
    assert read_keywords(photo(tmp_path / "b.jpg", flat=texts)) == list(map(Keyword, texts))


@needs_exiftool
@pytest.mark.parametrize(
    "face",
    [
        "-XMP-mwg-rs:RegionInfo={RegionList=[{Name=Ada,Type=Face},{Name=sea,Type=Focus}]}",
        "-XMP-MP:RegionInfoMP={Regions=[{PersonDisplayName=Ada}]}",
        "-XMP-iptcExt:PersonInImage=Ada",
    ],
)
def test_a_keyword_that_repeats_a_face_is_a_person(retag, tmp_path, face):
    path = photo(tmp_path / "photos/a.jpg")
    exiftool(face, path)
    sidecar(path.with_suffix(".xmp"), flat=["ADA", "sea"])
    retag("extract", path.parent, "--work", tmp_path / "work")
    with Collection(tmp_path / "work/collection.h5") as collection:
        assert collection.photos()["a.jpg"].keywords == [Keyword("ADA", role=Role.PROTECTED), SEA]
        assert collection.people() == {"Ada"}


@needs_exiftool
@pytest.mark.parametrize("field", ["IPTC:City", "XMP:City", "XMP:LocationShownCity"])
def test_places_are_known_by_their_fields(tmp_path, field):
    exiftool(f"-{field}=Besançon", photo(tmp_path / "a.jpg"))
    assert read_facts(tmp_path / "a.jpg").places == ("Besançon",)


@pytest.mark.parametrize(
    "content",
    [
        packet(flat=["sea"]).partition(b"sea</")[0],
        packet(other=categories('<Categories><Category Assigned="1">sea')),
    ],
    ids=["cut off", "categories"],
)
def test_keywords_that_cannot_be_read_are_not_taken_for_none(tmp_path, content):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg", xmp=content)
    with pytest.raises(UnreadablePhoto, match="not well-formed"):
        read_keywords(tmp_path / "a.jpg")
