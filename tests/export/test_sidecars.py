import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retag.errors import RetagError
from retag.keywords import Keyword, Role, clean_text
from retag.photos.metadata import marks, xmp
from retag.photos.metadata.meaning import interpret
from retag.photos.metadata.reading import read_keywords
from retag.sync import merge
from retag.sync.exiftool import config_path
from retag.sync.files import fields
from retag.sync.files.documents import BLANK, edited
from retag.sync.ledger import FULL, Photo
from tests.drawn import contents, exiftool_fields, needs_exiftool, packet, photo
from tests.export.writing import Edit, export, keywords, list_for_exiftool, undo

HERON = Keyword("heron", ("Birds",), Role.MACHINE)
ADD = Edit(add=(HERON,))
OTHER_FIELDS = {
    "attributes": 'xmlns:own="urn:own/" xmp:Rating="4" own:Note="two&#10;lines &amp; a&#9;tab"',
    "other": """<!-- a remark -->
        <dc:title><rdf:Alt><rdf:li xml:lang="x-default">Pier</rdf:li>
        <rdf:li xml:lang="de">Steg</rdf:li></rdf:Alt></dc:title>
        <own:History><rdf:Seq><rdf:li own:Step="crop" own:On="1"/>
        <rdf:li rdf:parseType="Resource"><own:Step> tone </own:Step></rdf:li>
        </rdf:Seq></own:History>
        <xmp:CreateDate>2019-05-04T10:00:00.25+02:00</xmp:CreateDate>""",
}


@pytest.fixture
def root(tmp_path):
    photo(tmp_path / "photos/a.jpg", flat=["lake"])
    return tmp_path / "photos"


@needs_exiftool
def test_exiftool_reads_the_keywords_and_all_else_as_before(root):
    (root / "a.xmp").write_bytes(packet(**OTHER_FIELDS, flat=["=1+1", "dog"], digikam=["At/sea"]))
    (before,) = exiftool_fields(root / "a.xmp")
    outcome = export(root, {"a.jpg": Edit((HERON, Keyword("<b>&")), (Keyword("DOG"),))})
    assert outcome.changed == {"a.xmp": "+Birds|heron, +<b>&, -dog"}
    (after,) = exiftool_fields(root / "a.xmp")
    assert after == before | {
        "Writer": after["Writer"],
        "Subject": ["=1+1", "sea", "heron", "<b>&"],
        "HierarchicalSubject": ["At|sea", "=1+1", "Birds|heron", "<b>&"],
        "TagsList": ["At/sea", "=1+1", "Birds/heron", "<b>&"],
        "Unconfirmed": ["Birds|heron"],
        "Written": ["At|sea", "=1+1", "Birds|heron", "<b>&"],
    }
    assert before["Note"] == "two\nlines & a\ttab" and len(before["History"]) == 2
    assert b"<!-- a remark -->" in (root / "a.xmp").read_bytes()


def test_a_new_sidecar_carries_the_embedded_keywords(root):
    photo(root / "b.jpg", ["été".encode("latin-1")])
    photo(root / "c.jpg", flat=["open 24/7"])
    (root / "c.xmp").write_bytes(packet(attributes='xmp:Rating="2"'))
    before = keywords(root)
    outcome = export(root, dict.fromkeys(before, ADD))
    assert list(outcome.changed) == ["a.jpg.xmp", "b.jpg.xmp", "c.xmp"]
    assert keywords(root) == {name: had | {HERON} for name, had in before.items()}


def test_removing_the_last_keyword_does_not_bring_back_the_embedded_ones(root):
    export(root, {"a.jpg": Edit(remove=(Keyword("lake"),))})
    assert keywords(root) == {"a.jpg": set()}


def test_parents_and_names_are_never_removed_nor_learned(root):
    photo(root / "a.jpg", flat=["Birds", "heron"], lightroom=["Birds|heron", "People|Ada"])
    export(root, {"a.jpg": Edit(remove=tuple(map(Keyword, ["heron", "Birds", "Ada"])))})
    assert keywords(root)["a.jpg"] == {
        Keyword("Birds", role=Role.ANCESTOR),
        Keyword("Ada", ("People",), Role.PROTECTED),
    }


def test_exports_stack_and_are_undone_byte_for_byte(root):
    photo(root / "x/b.jpg")
    (root / "x/b.xmp").write_bytes(packet(flat=["pier"]).replace(b"\n", b"\r\n") + b"\0")
    (root / "x/b.xmp").chmod(0o640)
    start = contents(root)
    edits = {"a.jpg": ADD, "x/b.jpg": ADD}
    assert len(export(root, edits, dry_run=True).changed) == 2 and contents(root) == start

    export(root, edits)
    first = contents(root)
    again = export(root, edits)
    assert not again.changed and not again.refused and contents(root) == first
    assert (root / "x/b.xmp").stat().st_mode & 0o777 == 0o640

    confirmed = HERON._replace(role=Role.OWN)
    export(root, {"a.jpg": Edit((confirmed,)), "x/b.jpg": Edit(remove=(HERON,))})
    assert keywords(root) == {"a.jpg": {Keyword("lake"), confirmed}, "x/b.jpg": {Keyword("pier")}}

    undo(root)
    assert contents(root) == first
    undo(root)
    assert contents(root) == start
    with pytest.raises(RetagError, match="no export to undo"):
        undo(root)
    export(root, edits)
    assert contents(root) == first


@pytest.mark.parametrize("name", ["a/0.jpg.xmp", "a/0.xmp"])
@pytest.mark.parametrize(
    ("then", "now", "reason"),
    [
        (packet(flat=["sea"]), packet(flat=["sea", "edited"]), "changed since it was read"),
        (None, packet(flat=["new"]), "changed since it was read"),
        (None, b"<x:xmpmeta", "not well-formed"),
    ],
    ids=["edited", "appeared", "broken"],
)
def test_a_changed_or_broken_sidecar_is_refused_and_the_rest_written(
    small, name, then, now, reason
):
    if then:
        (small.pictures / name).write_bytes(then)
        small.run()
    (small.pictures / name).write_bytes(now)
    outcome = small.export()
    assert reason in outcome.refused[name] and len(outcome.changed) == 4
    assert (small.pictures / name).read_bytes() == now


def test_the_longest_legal_name_is_written(root):
    longest = "0" * 247 + ".jpg"
    photo(root / longest)
    assert list(export(root, {longest: ADD}).changed) == [f"{longest}.xmp"]


def test_one_sidecar_that_cannot_be_written_does_not_stop_the_rest(root):
    longest = "0" * 251 + ".jpg"
    photo(root / longest)
    outcome = export(root, {longest: ADD, "a.jpg": ADD})
    assert list(outcome.changed) == ["a.jpg.xmp"] and list(outcome.refused) == [f"{longest}.xmp"]
    assert not undo(root).refused and not (root / "a.jpg.xmp").exists()


def edit_as_lightroom_would(path, flat, hierarchical):
    """It knows neither digiKam's field nor retag's, and leaves them as they are."""
    lists = {xmp.SUBJECT: flat, xmp.LIGHTROOM: hierarchical}
    path.write_bytes(edited(path.read_bytes(), lists))


def test_a_keyword_that_the_owner_moves_is_in_one_place(root):
    export(root, {"a.jpg": ADD})
    edit_as_lightroom_would(root / "a.jpg.xmp", ["lake", "heron"], ["Waders|heron"])
    assert keywords(root) == {"a.jpg": {Keyword("lake"), Keyword("heron", ("Waders",))}}


def test_an_unconfirmed_keyword_follows_its_tag_to_a_new_place(root):
    export(root, {"a.jpg": ADD})
    flat = HERON._replace(parents=())
    export(root, {"a.jpg": Edit((flat,))})
    assert keywords(root)["a.jpg"] & {HERON, flat} == {flat}
    assert not export(root, {"a.jpg": Edit((flat,))}).changed


def test_exiv2_reads_a_sidecar_as_digikam_and_darktable_would(root):
    exiv2 = pytest.importorskip("exiv2")
    export(root, {"a.jpg": ADD})
    sidecar = exiv2.ImageFactory.open(str(root / "a.jpg.xmp"))
    sidecar.readMetadata()
    read = {item.key(): item.toString() for item in sidecar.xmpData()}
    assert read["Xmp.dc.subject"] == "lake, heron"
    assert read["Xmp.digiKam.TagsList"] == "lake, Birds/heron"
    sidecar.writeMetadata()
    assert keywords(root) == {"a.jpg": {Keyword("lake"), HERON}}


def test_undo_leaves_a_sidecar_that_holds_nothing_of_the_export(root):
    export(root, {"a.jpg": ADD})
    (root / "a.jpg.xmp").write_bytes(packet(flat=["mine"]))
    outcome = undo(root)
    assert not outcome.changed and not outcome.refused
    assert keywords(root) == {"a.jpg": {Keyword("mine")}}


def test_a_short_name_is_shared_by_twins_only(root):
    photo(root / "a.png", flat=["other"])
    photo(root / "b.jpg", flat=["jpeg"])
    photo(root / "b.nef", flat=["raw"])
    outcome = export(root, dict.fromkeys(["a.jpg", "b.jpg", "b.nef"], ADD), naming="short")
    assert list(outcome.changed) == ["a.jpg.xmp", "b.xmp"]
    assert keywords(root)["a.png"] == {Keyword("other")}
    assert keywords(root)["b.nef"] == {Keyword("raw"), HERON}
    assert keywords(root)["b.jpg"] == {Keyword("jpeg"), Keyword("raw"), HERON}


def test_another_folder_gets_whole_copies(root):
    photo(root / "x/b.jpg")
    (root / "x/b.xmp").write_bytes(packet(attributes='xmp:Rating="4"', flat=["pier"]))
    start, out = contents(root), root.parent / "out"
    assert list(export(root, {"x/b.jpg": ADD}, folder=out).changed) == ["x/b.jpg.xmp"]
    assert b'Rating="4"' in (out / "x/b.jpg.xmp").read_bytes()
    assert read_keywords(root / "x/b.jpg", out / "x/b.jpg.xmp") == [Keyword("pier"), HERON]
    assert not export(root, {"x/b.jpg": ADD}, folder=out).changed
    undo(root)
    assert contents(root) == start and not list(out.iterdir())


@needs_exiftool
def test_exiftool_applies_the_arguments(root):
    photo(root / "-b é.jpg", [b"dog", "été".encode("latin-1")])
    photo(root / "c.jpg", [b"dog"])
    photo(root / "d.jpg")
    odd = [Keyword(text) for text in ("=1+1", "<b>", "-all=", "$x @y", "#1", "a, b", "桜")]
    drop = (Keyword("dog"),)
    edits = {
        "a.jpg": Edit((HERON, *odd)),
        "-b é.jpg": Edit((HERON,), drop),
        "c.jpg": Edit(remove=drop),
        "d.jpg": Edit((Keyword("two\nlines"),)),
    }
    start, path = contents(root), root.parent / "retag.args"
    outcome = list_for_exiftool(root, edits, path)
    assert contents(root) == start and list(outcome.refused) == ["d.jpg"]
    for _ in range(2):
        command = ["exiftool", "-config", config_path(path), "-@", path]
        assert subprocess.run(command, cwd=root, capture_output=True, check=True).stderr == b""
    assert keywords(root) == {
        "a.jpg": {Keyword("lake"), HERON, *odd},
        "-b é.jpg": {Keyword("été"), HERON},
        "c.jpg": set(),
        "d.jpg": set(),
    }
    assert len(exiftool_fields(root / "a.jpg")[0]["Subject"]) == 2 + len(odd)
    assert not list_for_exiftool(root, edits, path).changed


WORD = st.text('abAB<&"/ é\n', min_size=1, max_size=3).map(clean_text).filter(bool)
KEYWORD = st.builds(
    Keyword, WORD, st.sampled_from([(), ("Top",), ("Top", "Mid")]), st.just(Role.OWN)
)
KEYWORDS = st.lists(KEYWORD, max_size=6, unique_by=lambda keyword: marks.spelled(keyword.text))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(KEYWORDS, st.integers(0, 6), st.integers(0, 6))
def test_a_document_holds_what_was_added_less_what_was_removed(pool, owned, removed):
    def apply(document, edit):
        lists = xmp.keyword_lists(xmp.parse(document, ""))
        held = fields.keywords_of(lists)
        steps = merge.merge(edit.desired(), Photo(1, "", ""), FULL, held)
        return edited(
            document, fields.rewritten(lists, merge.apply(held, steps), "", lambda _: False)
        )

    old, new = pool[:owned], [keyword._replace(role=Role.MACHINE) for keyword in pool[owned:]]
    edit = Edit(tuple(new), tuple(old[:removed]))
    result = apply(apply(BLANK, Edit(tuple(old))), edit)
    assert set(interpret(xmp.keyword_lists(xmp.parse(result, "")))) == {*old[removed:], *new}
    assert apply(result, edit) == result
