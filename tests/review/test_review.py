import io
from urllib.request import urlopen

import pytest
from PIL import Image

from retag import api
from retag.review.reviewer import Reviewer
from retag.review.routes import suspects
from retag.review.server import create_app
from retag.review.state.suggestions import Suggestions
from retag.workdir.history.verdicts import Verdict, read_log, read_verdicts
from retag.workdir.work import Work
from tests import drawn
from tests.helpers import made, read_table, record_verdicts
from tests.review.owner import owner_of

TAG = "=clouds()"


@pytest.fixture
def reviewer(library):
    reviewer = Reviewer(Work.reading(library[1]))
    yield reviewer
    reviewer.close()


@pytest.fixture
def page(reviewer):
    return create_app(reviewer).test_client()


def suggested(page):
    return page.get("/api/suggestions", query_string={"tag": TAG}).json


def answer(page, *verdicts, **more):
    return page.post("/api/verdicts", json={"tag": TAG, "verdicts": verdicts}, **more)


def rows_of(work):
    return {row["photo"]: row for row in read_table(work) if row["tag"] == TAG}


def test_the_page_lists_the_tables_additions_surest_first_and_says_why(page, library):
    listed = [item for item in suggested(page) if item["action"] == "add"]
    rows = rows_of(library[1])
    assert {item["photo"] for item in listed} == {p for p in rows if rows[p]["action"] == "add"}
    sure = [item["confidence"] for item in listed]
    assert sure == sorted(sure, reverse=True)
    alike = page.get("/api/why", query_string={"tag": TAG, "photo": listed[0]["photo"]}).json
    assert [rows[photo]["action"] for photo in alike["alike"]] == ["keep"] * 6


@pytest.mark.parametrize("queue", ["wrong", "missing", "unsure", "all"])
def test_the_head_of_a_queue_is_that_of_all_photos(page, monkeypatch, queue):
    replies = []
    for spare in (3, 10**6):
        monkeypatch.setattr(suspects, "SPARE", spare)
        replies.append(page.get("/api/suspects", query_string={"queue": queue, "count": 2}).json)
    assert replies[0]["suspects"] == replies[1]["suspects"] and replies[0]["total"] > 5
    assert queue != "wrong" or replies[0]["total"] == replies[1]["total"]


def test_a_verdict_overrides_survives_renaming_and_is_learned_from(retag, page, reviewer, library):
    (pictures, work), (yes, no) = library, (item["photo"] for item in suggested(page)[:2])
    answer(page, [yes, True], [no, False])
    reviewer.close()
    assert (rows_of(work)[yes]["action"], rows_of(work)[yes]["reviewed"]) == ("add", "yes")
    assert no not in rows_of(work)

    (pictures / "moved").mkdir()
    (pictures / yes).rename(pictures / "moved/yes.jpg")
    (pictures / no).rename(pictures / "moved/no.jpg")
    assert "scores" in made(retag("run", "--work", work))
    assert rows_of(work)["moved/yes.jpg"]["reviewed"] == "yes"
    assert "moved/no.jpg" not in rows_of(work)
    assert TAG in api.inspect(work, photo="moved/yes.jpg")["given"]


def test_undo_drops_one_step_even_after_a_restart(page, library):
    photos = [item["photo"] for item in suggested(page)[:3]]
    answer(page, [photos[0], True])
    answer(page, [photos[1], False], [photos[2], False])
    with owner_of(library[1]) as again:
        assert sorted(again.post("undo")["photos"]) == sorted(photos[1:])
        said = {item["photo"]: item["present"] for item in again.suggestions(TAG)}
    assert [said.get(photo) for photo in photos] == [True, None, None]


def test_undo_passes_over_what_the_owner_did_in_a_photo_program(page, library):
    answer(page, ["scene001.jpg", True])
    record_verdicts(library[1], [edit := Verdict("scene002.jpg", "", TAG, False)], "program")
    assert page.post("/api/undo", json={}).json["photos"] == ["scene001.jpg"]
    assert page.post("/api/undo", json={}).json["photos"] == []
    assert read_verdicts(library[1]) == [edit]


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://other.test"}, {"Sec-Fetch-Site": "cross-site"}, {"Host": "other.test"}],
)
def test_other_sites_can_neither_read_nor_write(page, headers):
    photo = suggested(page)[0]["photo"]
    replies = [answer(page, [photo, True], headers=headers)]
    replies += [
        page.get(p, headers=headers) for p in ("/api/tags", f"/picture/small?photo={photo}")
    ]
    assert {reply.status_code for reply in replies} <= {400, 403}
    assert suggested(page)[0]["present"] is None


def test_only_the_collections_photos_are_served(page, library):
    outside = library[0].parent / "outside.jpg"
    Image.new("RGB", (8, 8)).save(outside)
    for name in ("../outside.jpg", outside, "../work/tags.csv"):
        assert page.get("/picture/small", query_string={"photo": name}).status_code == 404
    assert Image.open(io.BytesIO(page.get("/picture/small?photo=scene001.jpg").data)).width == 192


@pytest.mark.parametrize("verdict", [["scene001.jpg", "yes"], ["none.jpg", True], 3])
def test_a_bad_answer_saves_nothing(page, verdict):
    assert answer(page, [suggested(page)[0]["photo"], True], verdict).status_code in (400, 404)
    assert suggested(page)[0]["present"] is None


def test_only_what_is_not_there_is_404_and_a_fault_of_ours_is_500(page, monkeypatch):
    for address in ("/api/suggestions?tag=none", "/api/photo?photo=none", "/picture/huge?photo=x"):
        assert page.get(address).status_code == 404
    assert page.get("/api/suggestions").status_code == 400
    monkeypatch.setattr(Suggestions, "tags", lambda _: {}["tags"])
    assert page.get("/api/tags").status_code == 500


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("verdicts", [], "expected a JSON object"),
        ("verdicts", {"tag": TAG}, "has no verdicts"),
        ("verdicts", {"tag": 3, "verdicts": []}, "in tag, 3 is no str"),
        ("verdicts", {"tag": TAG, "verdicts": [["scene001.jpg", 1]]}, "1 is no bool | None"),
        ("verdicts", {"tag": TAG, "verdicts": [["scene001.jpg", True, 1]]}, "is no tuple"),
        ("answers", {"answers": [], "manner": "program"}, "'program' is no"),
        ("answers", {"answers": ["scene001.jpg"], "manner": "seen"}, "in answers"),
        ("undo", {"step": None}, "in step"),
        ("suspects?queue=other", None, "in queue"),
        ("suspects?count=many", None, "in count"),
    ],
)
def test_a_request_of_the_wrong_form_is_refused_with_the_cause(page, path, body, cause):
    reply = page.open(f"/api/{path}", method="GET" if body is None else "POST", json=body)
    assert reply.status_code == 400 and cause in reply.text


def send(page, *answers, tag=TAG, manner="seen", headers=None, **more):
    body = {"manner": manner, "answers": [[*given, tag] for given in answers], **more}
    return page.post("/api/answers", json=body, headers=headers)


def test_an_answer_that_is_sent_twice_is_one_step(page, library):
    given = [suggested(page)[0]["photo"], True, None]
    steps = [send(page, given, manner="bulk").json["step"] for _ in range(2)]
    assert steps == [1, 1] and len(read_log(library[1])) == 1


def test_a_step_that_rests_on_something_outdated_saves_nothing(page, library):
    first, second = (item["photo"] for item in suggested(page)[:2])
    answer(page, [first, False])
    fresh = [second, True, None]
    assert send(page, fresh, [first, True, None]).status_code == 409
    assert send(page, fresh, headers={"Retag-Library": "another"}).status_code == 409
    assert (
        page.post("/api/accept-rest", json={"tag": TAG, "check": {"asked": 24}}).status_code == 409
    )
    assert len(read_log(library[1])) == 1
    assert send(page, fresh, [first, True, False]).status_code == 200


@pytest.mark.parametrize("tag", [" ", "|", "a\nb", "a\0", "\ud800", "x" * 1001])
def test_a_tag_that_no_sidecar_could_hold_is_refused(page, tag):
    assert send(page, ["scene001.jpg", True, None], tag=tag).status_code == 400


def test_an_answer_that_waited_for_a_renaming_is_saved_under_the_new_name(page, library):
    photo, basis = suggested(page)[0]["photo"], page.get("/api/status").json["basis"]
    api.tidy_keywords(library[1], [(TAG, "rename", "Wolken"), ("trees", "delete")])
    assert send(page, [photo, True, None], basis=basis).json["summary"]["name"] == "Wolken"
    assert send(page, [photo, True, None], basis=basis, tag="trees").status_code == 409
    assert [verdict.tag for verdict in read_verdicts(library[1])] == ["Wolken"]


def test_a_person_cannot_be_rejected(page, library):
    drawn.photo(library[0] / "anna.jpg", flat=["Anna"], lightroom=["People|Anna"])
    api.run(None, library[1])
    assert page.get("/api/search?words=anna&tag=Anna").json["items"][0]["fixed"]
    assert "never removes" in send(page, ["anna.jpg", False, None], tag="Anna").text
    assert not read_log(library[1])


def test_only_what_was_previewed_is_exported(page, library):
    asked = {"action": "sidecars", "changes": "all"}
    token = page.post("/api/export", json=asked | {"token": None}).json["token"]
    answer(page, [suggested(page)[0]["photo"], False])
    assert page.post("/api/export", json=asked | {"token": token}).status_code == 409
    assert not list(library[0].glob("*.xmp"))


def test_a_work_folder_is_served_at_the_same_address_each_time(reviewing, library):
    with reviewing(library[1]) as first:
        assert first.startswith("http://127.0.0.1:")
        urlopen(first).close()
    with reviewing(library[1]) as second:
        assert second == first


def test_the_report_shows_tags_as_text(retag, library):
    retag("report", "--work", library[1])
    text = (library[1] / "report.html").read_text()
    assert "&lt;b&gt;stars" in text
    assert "<b>stars" not in text
