"""The state behind the review page, and the rules by which no answer is lost or invented.

An answer names its photo, and what the page took the earlier answer to be. An answer in bulk holds
only for suggestions that are still open. If either is out of date, nothing of the step is saved.
"""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from retag.errors import RetagError
from retag.photos.thumbnail import photo_path
from retag.pipeline.queries.explain import Explainer
from retag.pipeline.runner import is_consistent
from retag.review.answers import checked_tag
from retag.review.background import BackgroundWriter, needs_relearning
from retag.review.guide import Guide
from retag.review.run import NotFound, OutOfDate
from retag.review.suggestions import Suggestions
from retag.review.tag_state import TagState
from retag.sources.folder import stamp
from retag.sync.database import FILE as EXPORTS_FILE
from retag.workdir.artifacts.artifact import digest
from retag.workdir.folder import SETTINGS_FILE, TABLE_FILE
from retag.workdir.history import rulings
from retag.workdir.history.review import note_step
from retag.workdir.history.tidy_steps import steps_fingerprint
from retag.workdir.history.verdicts import (
    Manner,
    Verdict,
    answered_since,
    record_step,
    undo_verdicts,
)
from retag.workdir.work import Work

Reply = dict[str, Any]
NamedAnswers = Sequence[tuple[str, bool | None]]
"""Pairs of a photo or a tag, and an answer. None withdraws the earlier answer."""
SHOWN = 6
"""So many of the photos that an answer has changed are shown."""


class Reviewer:
    """Takes no lock on the work folder: a run may go on beside it, and is shown once it ends."""

    def __init__(self, work: Work) -> None:
        self.root, self._jobs = work.root, work.jobs
        self.library = digest(str(work.root.resolve()))
        """Tells this work folder from another that is later served at the same address."""
        self._lock = threading.RLock()
        self.writer = BackgroundWriter(work)
        self._load()
        if answered_since(work.root, work.root / TABLE_FILE):  # the last review was cut short
            self.writer.write_soon()

    def _load(self) -> None:
        stamps, work = self._stamps(), Work.reading(self.root, self._jobs)
        suggestions, explainer = Suggestions(work), Explainer(work)
        self._suggestions, self.explainer, self._loaded = suggestions, explainer, stamps
        self._guide, run = Guide(suggestions), suggestions.run
        self._run = digest([suggestions.rescorer.fingerprint, run.collection, run.tidying])
        self._relearning, self._checked_for = False, None

    def _stamps(self) -> list[str]:
        return [stamp(self.root / name) for name in (SETTINGS_FILE, "features.h5", "decisions.h5")]

    @contextmanager
    def reading(self) -> Iterator[Suggestions]:
        """Yields the last finished run, with all that has been said since."""
        with self._lock:
            if self._stamps() != self._loaded:
                with suppress(RetagError):  # another run has begun
                    if is_consistent(self._suggestions.run.work, "decisions"):
                        self._load()
            tidying = steps_fingerprint(self.root)
            self._is_renaming = tidying != self._suggestions.run.tidying
            if not self._is_renaming:  # else the answers have names that this run does not know
                self._suggestions.sync()
            self._relearn_if_needed([tidying, self._suggestions.listed_rulings])
            yield self._suggestions

    def _relearn_if_needed(self, tag_changes: Any) -> None:
        if tag_changes != self._checked_for or (self._relearning and not self.writer.is_busy):
            self._checked_for = tag_changes
            with suppress(RetagError):
                was_running = self._relearning and self.writer.is_busy
                self._relearning = needs_relearning(Work.reading(self.root)) or was_running
            if self._relearning:
                self.writer.write_soon(relearn=True)

    @contextmanager
    def changing(self) -> Iterator[Suggestions]:
        """Yield what `reading` does, to a caller that is about to save an answer or a ruling."""
        with self.reading() as suggestions:
            if self._is_renaming:
                raise OutOfDate("keywords are being renamed just now; try again in a moment")
            yield suggestions

    def status(self) -> Reply:
        with self.reading():
            return self._status()

    def _status(self) -> Reply:
        """Return what tells the page whether it is up to date.

        `revision` changes with anything that the page shows of photos and tags.
        """
        answers = self._suggestions.answers
        said = [
            max(answers.steps, default=0),
            sorted(answers.undone),
            self._suggestions.listed_rulings,
        ]
        return {
            "library": self.library,
            "run": self._run,
            "revision": digest([self._run, said, self._relearning]),
            "relearning": self._relearning,
            "exports": stamp(self.root / EXPORTS_FILE),
        }

    def overview(self) -> Reply:
        with self.reading() as suggestions:
            return self._status() | {
                "collection": suggestions.run.work.source.name,
                "photos": len(suggestions.run.photos),
                "untagged": sum(not own for own in suggestions.run.keywords),
                "learns": suggestions.learns,
                "readsText": suggestions.run.reads_text,
                "classes": suggestions.run.dataset is not None,
                "kinds": rulings.KINDS,
                "tags": suggestions.summaries(),
                "others": sorted(set(suggestions.index.names.values()) - set(suggestions.tags())),
                "rulings": suggestions.listed_rulings,
            }

    def suggestions(self, tag: str) -> list[Reply]:
        with self.reading() as suggestions:
            return suggestions.items(suggestions.known(tag))

    def summary(self, tag: str) -> Reply:
        with self.reading() as suggestions:
            return suggestions.summary(checked_tag(tag))

    def path(self, photo: str) -> Path:
        """Return the path of a photo that the run read, and that lies within the collection."""
        run = self._suggestions.run
        run.row(photo)
        return photo_path(run.work.source, photo)

    def round(
        self, tag: str | None = None, purpose: str | None = None, among: Sequence[str] | None = None
    ) -> Reply | None:
        """Returns the next round for `tag`, or else the best `among` these tags or all."""
        with self.reading() as suggestions:
            guide = self._guide
            if tag is None:
                chosen = guide.next_round(suggestions.tags() if among is None else among)
            else:
                make = {"teach": guide.teach, "check": guide.check}.get(purpose or "")
                chosen = (make or guide.round_for)(suggestions.spelling(tag) or checked_tag(tag))
            if chosen is None:
                return None
            return {
                "purpose": chosen.purpose,
                "worth": chosen.worth,
                "summary": suggestions.summary(chosen.tag),
                "items": suggestions.cards(chosen.tag, chosen.pictures),
            }

    def answer(
        self,
        tag: str,
        verdicts: NamedAnswers,
        manner: Manner = "seen",
        were: Mapping[str, bool | None] | None = None,
        passed: Sequence[str] = (),
    ) -> Reply:
        """Saves answers on one tag as a step, learns from it, and returns what that changed.

        `were` are the answers that it is meant to replace, and `passed` the photos of a round of
        which the owner could not tell. A step that is sent again is saved once.
        """
        with self.changing() as suggestions:
            run, before = suggestions.run, suggestions.state(checked_tag(tag))
            said = {run.row(photo): present for photo, present in verdicts}
            step = _verdicts(suggestions, before, said, manner)
            unanswered = before.waiting(row for row in map(run.row, passed) if row not in said)
            step += _verdicts(suggestions, before, dict.fromkeys(unanswered), "check")
            if not self._saved_as(step):
                if were is not None:
                    _require_unchanged(before, said, {run.row(p): was for p, was in were.items()})
                if manner != "seen":
                    _require_open(before, said)
            reply = self._save(step)
            after = suggestions.state(before.name)
            changes = {
                "gained": _additions_beyond(suggestions, after, before),
                "lost": _additions_beyond(suggestions, before, after),
            }
            return reply | changes | {"summary": suggestions.summary(before.name)}

    def answer_photo(self, photo: str, verdicts: NamedAnswers) -> Reply:
        """Saves answers on several tags of one photo as a step. None may have another answer."""
        with self.changing() as suggestions:
            row, step = suggestions.run.row(photo), []
            for tag, present in verdicts:
                state = suggestions.state(checked_tag(tag))
                _require_unchanged(state, {row: present}, {row: None})
                step += _verdicts(suggestions, state, {row: present}, "seen")
            return self._save(step)

    def accept_rest(self, tag: str, check: Reply) -> Reply:
        """Accepts the additions of which `check` speaks, if it is still the tag's check."""
        with self.changing() as suggestions:
            state = suggestions.state(suggestions.known(tag))
            if not state.check or state.check._asdict() != check:
                raise OutOfDate("the suggestions have changed since they were checked")
            rest = state.waiting(state.check_order)
            return self.answer(
                state.name, [(suggestions.run.photos[row], True) for row in rest], "bulk"
            )

    def _save(self, step: list[tuple[Verdict, Manner]]) -> Reply:
        """Returns the step's number, and the summaries of the tags that it has changed."""
        suggestions, follows = self._suggestions, self._status()["revision"]
        before = {tag: suggestions.counts(tag) for tag in suggestions.tags()}
        if not (number := self._saved_as(step)) and step:
            number = record_step(self.root, step)
            note_step(self.root, number)
            self.writer.write_soon()
            suggestions.sync()
        answered = {suggestions.spelling(verdict.tag) for verdict, _ in step}
        tags = suggestions.tags()
        changed = [
            suggestions.summary(t)
            for t in tags
            if t in answered or before.get(t) != suggestions.counts(t)
        ]
        # The page reads all tags again if it has missed another step, or if a tag has gone.
        is_alone = max(suggestions.answers.steps, default=0) == number and before.keys() <= set(
            tags
        )
        return self._status() | {
            "follows": is_alone and follows,
            "step": number,
            "changed": changed,
        }

    def _saved_as(self, step: list[tuple[Verdict, Manner]]) -> int | None:
        """Returns the step that has already said just this, if it is the last word on its cells."""
        answers, cells = self._suggestions.answers, {verdict[:3] for verdict, _ in step}
        for number, entries in reversed(answers.steps.items()):
            if number not in answers.undone and any(e.verdict[:3] in cells for e in entries):
                return number if {(e.verdict, e.manner) for e in entries} == set(step) else None
        return None

    def undo(self, step: int | None = None, undone: bool = True) -> Reply:
        """Undoes a step, by default the last of any tab, or brings it back."""
        with self.changing() as suggestions:
            if step is not None and step not in suggestions.answers.steps:
                raise NotFound(f"there is no step {step}")
            if not (concerned := undo_verdicts(self.root, step, undone)):
                return {"photos": []}
            self.writer.write_soon()
            suggestions.sync()
            run, summary = suggestions.run, suggestions.summary(concerned[0][1])
            shown = (run.photos[run.rows[p]] if p in run.rows else p for p, _ in concerned)
            about = {
                "photos": list(dict.fromkeys(shown)),
                "tag": summary["name"],
                "summary": summary,
            }
            return self._status() | about

    def close(self) -> None:
        self.writer.close()


def _verdicts(
    suggestions: Suggestions, state: TagState, said: Mapping[int, bool | None], manner: Manner
) -> list[tuple[Verdict, Manner]]:
    """Return the verdicts to store for these answers.

    A RAW and its JPEG each get the verdict, which so outlives either of them. It is stored under
    the names that the tag's answers have, so that it replaces them.
    """
    usual = {state.answers.spelling or state.name}
    return [
        (Verdict(photo, suggestions.run.digests[photo], name, present), manner)
        for row, present in said.items()
        for photo in suggestions.run.twins[row]
        for name in sorted(state.answers.spellings.get(row, usual))
    ]


def _additions_beyond(suggestions: Suggestions, state: TagState, other: TagState) -> Reply:
    """Returns the unanswered additions of one state that the other lacks."""
    rows = [row for row in other.waiting(state.waiting(state.add)) if row not in other.add]
    spread = rows[:: max(len(rows) // SHOWN, 1)][:SHOWN]
    return {"count": len(rows), "photos": [suggestions.run.photos[row] for row in spread]}


def _require_unchanged(
    state: TagState, said: Mapping[int, bool | None], were: Mapping[int, bool | None]
) -> None:
    changed = [row for row in said if state.answers.present(row) not in (were[row], said[row])]
    if changed:
        raise OutOfDate(f"{len(changed):,} of these had been answered otherwise in the meantime")


def _require_open(state: TagState, said: Mapping[int, bool | None]) -> None:
    if gone := said.keys() - state.waiting(state.add | state.remove):
        raise OutOfDate(f"{len(gone):,} of these are answered already, or no longer suggested")
