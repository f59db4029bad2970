"""Two tabs act at random on what they last saw, by the page's own routes.

A step changes nothing but what it showed, and the page shows what a fresh run and export give. That
takes long, so only the first sequence compares after every step, and the others at their end.
`RETAG_SEQUENCES=30` runs that many sequences.
"""

import json
import os
import random
import shutil
from collections import Counter
from contextlib import closing
from xml.etree import ElementTree

import numpy as np
import pytest

from retag import api
from retag.keywords import fold
from retag.review.reviewer import Reviewer
from retag.review.server import create_app
from retag.workdir.history.rulings import list_rulings
from retag.workdir.history.steps import list_steps
from retag.workdir.history.tidy_steps import read_declined
from retag.workdir.history.verdicts import read_verdicts
from retag.workdir.work import Work
from tests import drawn
from tests.helpers import read_table, subjects, wait_until

PHOTOS, STEPS = 72, 14
OWNED = ["dog", "cat", "boat", "tree"]
TYPED = ["kite", "KITE", "Animals|cat", "Toys|ball", "ball", "d40", "tram", "thief"]
NAMES = [f"p{row:02}.jpg" for row in range(PHOTOS)]
SUBJECT = ".//{http://purl.org/dc/elements/1.1/}subject//{*}li"


def make_library(root):
    """Returns each photo's keywords. Two of the six subjects have no tag, and some are wrong."""
    features, _, given = subjects(PHOTOS, noise=1.2)
    keywords = {p: {t for t, has in zip(OWNED, row) if has} for p, row in zip(NAMES, given)}  # noqa: B905
    for photo, tag in {1: "dog", 8: "tree", 4: "tram", 10: "tram", 5: "d40"}.items():
        keywords[NAMES[photo]].add(tag)
    for photo, tags in keywords.items():
        drawn.photo(root / "photos" / photo, flat=sorted(tags))
        with (root / "photos" / photo).open("ab") as file:
            file.write(photo.encode())
    np.savez(root / "features.npz", photos=NAMES, features=features)
    api.run(root / "photos", root / "work", features=root / "features.npz", min_uses=4)
    return keywords


class Tab:
    """Each action returns the answers that it has shown to be saving, by photo and tag."""

    def __init__(self, client, root, embedded, rng):
        self.client, self.root, self.embedded, self.rng = client, root, embedded, rng
        self.done, self.undone, self.statuses = [], [], Counter()
        self.look()

    def get(self, path, **query):
        reply = self.client.get(f"/api/{path}", query_string=query)
        assert reply.status_code == 200, reply.text
        return reply.json

    def post(self, path, refusals=(409,), **body):
        reply = self.client.post(f"/api/{path}", json={"basis": self.overview["basis"], **body})
        assert reply.status_code in (200, *refusals), reply.text
        self.statuses[reply.status_code] += 1
        return reply.json if reply.status_code == 200 else None

    def look(self):
        self.overview = self.get("tags")
        self.tag = self.rng.choice(self.overview["tags"])["name"]
        self.cards = self.get("suggestions", tag=self.tag)
        self.suspects = self.get("suspects", queue=self.rng.choice(["all", "unsure"]))["suspects"]
        self.plan, self.preview = self.get("keywords"), None
        self.tidying = tidying_in(self.root / "work")

    def save(self, tag, cards, manner):
        answers = [[card["photo"], self.rng.random() < 0.7, card["present"], tag] for card in cards]
        if not (answers and (reply := self.post("answers", manner=manner, answers=answers))):
            return {}
        self.done.append(reply["step"])
        if self.has_missed_a_merge():
            return None
        return {(photo, reply["summary"]["name"]): present for photo, present, *_ in answers}

    def has_missed_a_merge(self):
        """A merge may overrule its answers, and the undoing of one takes them along."""
        missed = set(self.tidying) ^ set(tidying_in(self.root / "work"))
        steps = (s for s in list_steps(self.root / "work") if s.number in missed and s.keywords)
        return any(s.undone or "new" not in str(s.keywords.values()) for s in steps)

    def answer(self):
        manner = self.rng.choice(["seen", "seen", "check", "bulk"])
        cards = [card for card in self.cards if manner == "seen" or card["present"] is None]
        return self.save(self.tag, self.rng.sample(cards, min(len(cards), 4)), manner)

    def new_tag(self):
        tag, like = self.rng.choice(TYPED), self.rng.choice(NAMES[4:6])
        return self.save(tag, self.get("search", like=like, tag=tag, count=6)["items"], "seen")

    def suspect(self):
        if not self.suspects:
            return {}
        shown = self.suspects.pop(0)
        tags = filter(None, [shown["given"], *(offer["tag"] for offer in shown["offers"][:1])])
        said = [[tag, self.rng.random() < 0.5] for tag in tags]
        saved = self.post("suspects", photo=shown["photo"], answers=said, offers=[])
        if saved and self.overview["basis"] != saved["basis"]:
            return None
        return {(shown["photo"], tag): present for tag, present in said} if saved else {}

    def rule(self):
        other, shown = self.rng.choice(OWNED), self.overview["rulings"]
        ruling = self.rng.choice(
            [["never", ""], ["kind", "place"], ["kind", "subject"], ["same", other]]
        )
        body = {"ruling": [self.tag, *ruling], "stands": True, "shown": shown}
        before = set(list_rulings(self.root / "work"))
        if reply := self.post("rulings", (400, 404, 409), **body):
            self.done += [reply["step"]] * bool(reply["step"])
        after = set(list_rulings(self.root / "work"))
        assert before - after <= set(map(tuple, shown)) and len(after - before) <= bool(reply)
        return {}

    def tidy(self):
        """Changes a keyword, or refuses a change. A tab that has missed either is refused."""
        work, (one, other) = self.root / "work", self.rng.sample(self.plan["keywords"], 2)
        new = f"new{self.rng.randrange(10**6)}"
        changes = [["rename", new], ["merge", other["keyword"]], *[["keep", other["keyword"]]] * 2]
        change = [one["keyword"], *self.rng.choice([*changes, ["delete", ""]])]
        before, is_stale = decisions_in(work), self.tidying != tidying_in(work)
        reply = self.post("keywords", (409, 422), changes=[change], revision=self.plan["revision"])
        assert not (reply and is_stale)
        if not reply or not reply["step"]:
            return {}
        after = decisions_in(work)
        assert (change[1] == "keep") == (after[2] > before[2])
        for path, expected in (("undo", before), ("redo", after)):
            assert self.post(path, step=reply["step"]) and decisions_in(work) == expected
        self.done.append(reply["step"])
        return None

    def undo(self):
        self.travel("undo", self.done, self.undone)

    def redo(self):
        self.travel("redo", self.undone, self.done)

    def travel(self, path, steps, others):
        """Only this tab's step comes or goes. What that step had replaced may come back."""
        if steps:
            before = undone_in(self.root / "work")
            reply = self.post(path, step=(step := steps.pop()))
            assert before ^ undone_in(self.root / "work") <= ({step} if reply else set())
            assert not reply or (step in undone_in(self.root / "work")) == (path == "undo")
            others.append(step)

    def run(self):
        wait_until(lambda: not self.get("status")["relearning"])
        api.run(None, self.root / "work")
        return {}

    def export(self):
        """A tab writes the preview that it has, however old, or else gets one and may write it."""
        if not self.preview:
            action = self.rng.choice(["sidecars", "sidecars", "sidecars", "retract", "undo"])
            changes = self.rng.choice(["reviewed", "sure", "additions", "all"])
            self.asked = {"action": action if self.get("export")["last"] else "sidecars"}
            self.asked["changes"] = changes
            self.preview = self.post("export", **self.asked, token=None)
            if self.rng.random() < 0.3:
                return {}
        before, shown, self.preview = self.keywords_in_files(), self.preview, None
        written = self.post("export", (409, 422), **self.asked, token=shown["token"])
        changed = before ^ self.keywords_in_files()
        if not written:
            assert not changed
        elif self.asked["action"] != "undo":
            assert written["keywords"] == shown["keywords"]
            named = ((photo, tag) for photo, *parts in shown["keywords"] for tag in parts if tag)
            assert changed <= {(photo, leaf(tag)) for photo, tag in named}
        assert not written or written["files"] == shown["files"]
        return {}

    def keywords_in_files(self):
        sidecars = {path.stem: path for path in (self.root / "photos").glob("*.xmp")}
        read = {
            p: [li.text for li in ElementTree.parse(s).findall(SUBJECT)]
            for p, s in sidecars.items()
        }
        return {
            (photo, leaf(tag)) for photo, tags in (self.embedded | read).items() for tag in tags
        }

    def shown(self):
        """Returns each photo's final tags by the page, and its changes that have no answer."""
        final, changes = set(), {}
        for tag in (overview := self.get("tags"))["tags"]:
            cards = self.get("suggestions", tag=tag["name"])
            waiting = [card for card in cards if card["present"] is None]
            assert Counter(card["action"] for card in waiting) == +Counter(
                add=tag["add"], remove=tag["remove"]
            )
            changes |= {
                (c["photo"], leaf(tag["name"]), c["action"]): c["confidence"] for c in waiting
            }
        for photo in NAMES[: overview["photos"]]:
            for line in self.get("photo", photo=photo):
                by_machine = (line["action"] == "add") == (line["confidence"] is not None)
                if by_machine if line["present"] is None else line["present"]:
                    final.add((photo, leaf(line["tag"])))
        return final, changes


def leaf(tag):
    return fold(tag.rpartition("|")[2])


def fresh(root, scratch):
    """Returns the same as `Tab.shown`, from a run and an export of a copy of everything."""
    shutil.rmtree(scratch, ignore_errors=True)
    made = "labels.h5", "scores.h5", "decisions.h5"
    shutil.copytree(root, scratch, ignore=shutil.ignore_patterns(*made, ".*"))
    api.run(scratch / "photos", scratch / "work", features=scratch / "features.npz")
    api.export_tables(scratch / "work", jsonl=scratch / "out.jsonl", changes="all")
    rows = map(json.loads, (scratch / "out.jsonl").read_text().splitlines())
    changes = {
        (row["photo"], leaf(row["tag"]), row["action"].replace("keep", "add")): float(
            row["confidence"]
        )
        for row in read_table(scratch / "work")
        if row["confidence"] and not row["reviewed"]
    }
    return {(row["photo"], leaf(tag)) for row in rows for tag in row["tags"]}, changes


def answers_in(work):
    return {(v.photo, leaf(v.tag)): v.present for v in read_verdicts(work)}


def decisions_in(work):
    return answers_in(work), list_rulings(work), read_declined(work)


def tidying_in(work):
    return [s.number for s in list_steps(work) if (s.keywords or s.refusals) and not s.undone]


def undone_in(work):
    return {step.number for step in list_steps(work) if step.undone}


@pytest.mark.parametrize("seed", range(int(os.environ.get("RETAG_SEQUENCES", 5))))
def test_the_page_shows_what_a_fresh_run_and_export_give(tmp_path, seed):
    rng, root = random.Random(seed), tmp_path / "library"
    embedded = make_library(root)
    actions = ["answer", "new_tag", "export", "tidy", "undo"] * 2 + [
        "suspect",
        "rule",
        "redo",
        "run",
    ]
    with closing(Reviewer(Work.reading(root / "work"))) as reviewer:
        tabs = [Tab(create_app(reviewer).test_client(), root, embedded, rng) for _ in range(2)]
        for number, action in enumerate(rng.sample(actions * 2, STEPS)):
            tab, step = rng.choice(tabs), f"step {number}: {action}"
            if rng.random() < 0.5:
                tab.look()
            answers, files = answers_in(root / "work"), drawn.contents(root / "photos")
            before = action == "run" and tab.shown()
            said = getattr(tab, action)()
            wait_until(lambda: not tabs[0].get("status")["relearning"])

            if said is not None:
                saved = {(photo, leaf(tag)): present for (photo, tag), present in said.items()}
                assert answers_in(root / "work") == answers | saved, step
            assert action == "export" or drawn.contents(root / "photos") == files, step
            if seed and number < STEPS - 1:
                continue
            final, changes = tab.shown()
            with reviewer.writer.lock:
                run_final, run_changes = fresh(root, tmp_path / "fresh")
            if action == "run":
                assert before[0] == final, step
            # An exported removal whose suggestion has gone stays on the page until the next run.
            owners = {(photo, tag) for photo, tags in embedded.items() for tag in tags}
            assert run_final <= final <= run_final | owners - tab.keywords_in_files(), step
            if not any((root / "photos").glob("*.xmp")) or action == "run":
                assert changes == pytest.approx(run_changes, abs=1e-3), step
        assert list_steps(root / "work") and tabs[0].statuses[200] and tabs[1].statuses[200]
