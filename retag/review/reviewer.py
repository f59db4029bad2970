"""What the review page reads and changes, and the rules by which no answer is lost or invented.

An answer names its photo, and what the page took the earlier answer to be. An answer in bulk holds
only for suggestions that are still open. If either is out of date, nothing of the step is saved.
"""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from retag.errors import RetagError
from retag.export import changes as export
from retag.export.job import Options
from retag.export.taking_back import undo_export
from retag.photos.thumbnail import photo_path
from retag.pipeline.runner import is_consistent
from retag.pipeline.work import Work
from retag.results.explain import Explainer
from retag.review import browsing
from retag.review.answers import checked_tag
from retag.review.guide import Guide
from retag.review.keeper import Keeper
from retag.review.run import NotFound
from retag.review.suggestions import Suggestions, TagState
from retag.sources.folder import stamp
from retag.store import rulings
from retag.store.artifact import digest
from retag.store.folder import TABLE_FILE
from retag.store.verdicts import Manner, Verdict, answered_since, record_verdicts, undo_verdicts
from retag.types import Outcome

Reply = dict[str, Any]
SHOWN = 6
FILES_LISTED = 200


class OutOfDate(RetagError):
    """The page acted on something that has changed since it was shown."""


class Reviewer:
    """Takes no lock on the work folder: a run may go on beside it, and is shown once it ends."""

    def __init__(self, work: Work) -> None:
        self._root = work.root
        self.library = digest(str(work.root.resolve()))
        """Tells this work folder from another that is later served at the same address."""
        self._lock = threading.RLock()
        self._keeper = Keeper(work)
        self._load()
        if answered_since(work.root, work.root / TABLE_FILE):  # the last review was cut short
            self._keeper.write_soon()

    def _load(self) -> None:
        work, stamps = Work.reading(self._root), self._stamps()
        suggestions, explainer = Suggestions(work), Explainer(work)
        self._suggestions, self._explainer, self._loaded = suggestions, explainer, stamps
        self._guide = Guide(suggestions)

    def _stamps(self) -> list[str]:
        return [stamp(self._root / f"{name}.h5") for name in ("features", "decisions")]

    @contextmanager
    def reading(self) -> Iterator[Suggestions]:
        """The last finished run, with all that has been said since."""
        with self._lock:
            if self._stamps() != self._loaded:
                with suppress(RetagError):  # another run has begun
                    if is_consistent(self._suggestions.run.work, "decisions"):
                        self._load()
            self._suggestions.sync()
            yield self._suggestions

    def pulse(self) -> Reply:
        """`revision` changes with anything that the page shows."""
        with self.reading() as now:
            said = [max(now.answers.steps, default=0), sorted(now.answers.undone)]
            ruled = rulings.list_rulings(self._root)
            run = digest(self._loaded)
            return {"library": self.library, "run": run, "revision": digest([run, said, ruled])}

    def overview(self) -> Reply:
        with self.reading() as now:
            return self.pulse() | {
                "collection": now.run.work.source.name,
                "photos": len(now.run.photos),
                "learns": now.learns,
                "readsText": now.run.reads_text,
                "kinds": rulings.KINDS,
                "tags": now.summaries(),
                "others": sorted(set(now.run.spellings.values()) - set(now.tags())),
                "rulings": rulings.list_rulings(self._root),
            }

    def suggestions(self, tag: str) -> list[Reply]:
        with self.reading() as now:
            return now.items(now.known(tag))

    def summary(self, tag: str) -> Reply:
        with self.reading() as now:
            return now.summary(checked_tag(tag))

    def path(self, photo: str) -> Path:
        """Only of a photo that the run read, and that lies within the collection."""
        run = self._suggestions.run
        run.row(photo)
        return photo_path(run.work.source, photo)

    def why(self, photo: str, tag: str) -> Reply:
        with self.reading() as now:
            return browsing.why(now, self._explainer, photo, tag)

    def search(self, words: str, like: str | None) -> list[str]:
        with self.reading() as now:
            if not now.run.reads_text:
                return browsing.search(now, words, like)
        return browsing.search(now, words, like)  # no answer waits while the model is loaded

    def round(
        self, tag: str | None = None, purpose: str | None = None, among: Sequence[str] | None = None
    ) -> Reply | None:
        """The next round for `tag`, or else the best `among` these tags or all."""
        with self.reading() as now:
            guide = self._guide
            if tag is None:
                chosen = guide.next_round(now.tags() if among is None else among)
            else:
                make = {"teach": guide.teach, "check": guide.check}.get(purpose or "")
                chosen = (make or guide.round_for)(now.spelling(tag) or checked_tag(tag))
            if chosen is None:
                return None
            rows = chosen.pictures
            if chosen.purpose == "teach" and now.learns:
                rows = now.likeliest_first(chosen.tag, rows)
            about = {"purpose": chosen.purpose, "worth": chosen.worth}
            return about | {
                "summary": now.summary(chosen.tag),
                "items": now.cards(chosen.tag, rows),
            }

    def answer(
        self,
        tag: str,
        verdicts: Sequence[tuple[str, bool | None]],
        manner: Manner = "seen",
        were: Mapping[str, bool | None] | None = None,
        check: Reply | None = None,
    ) -> Reply:
        """Save one step, learn from it, and say what that changed.

        `were` are the answers that it is meant to replace, and `check` is the sample that it
        relies on. A step that is sent again, because its reply was lost, is saved once.
        """
        with self.reading() as now:
            run, before = now.run, now.state(checked_tag(tag))
            said = {run.row(photo): present for photo, present in verdicts}
            step, follows = self._saved_as(before, said, manner), self.pulse()["revision"]
            if step is None:
                if were is not None:
                    _require_unchanged(before, said, {run.row(p): was for p, was in were.items()})
                if manner != "seen":
                    _require_open(before, said)
                if check is not None and check != now.summary(before.name)["check"]:
                    raise OutOfDate("the suggestions have changed since they were checked")
                # A RAW and its JPEG each get the verdict, which so outlives either of them.
                given = [
                    Verdict(photo, run.digests[photo], before.name, present)
                    for row, present in said.items()
                    for photo in run.twins[row]
                ]
                step = record_verdicts(self._root, given, manner) if given else None
                self._keeper.write_soon()
                now.sync()
            after = now.state(before.name)
            learned = {
                "follows": follows,
                "gained": self._some(now, after, before),
                "lost": self._some(now, before, after),
            }
            return self.pulse() | learned | {"step": step, "summary": now.summary(before.name)}

    def _saved_as(
        self, state: TagState, said: Mapping[int, bool | None], manner: Manner
    ) -> int | None:
        """The step that has already said just this, if any."""
        entries = [state.answers.entries.get(row) for row in said]
        found = {(entry.step, entry.manner) if entry else None for entry in entries}
        if len(found) != 1 or not (first := found.pop()) or first[1] != manner:
            return None
        rows = self._suggestions.run.rows
        whole = self._suggestions.answers.steps[first[0]]
        same = {rows.get(entry.verdict.photo): entry.verdict.present for entry in whole} == said
        return first[0] if same else None

    def _some(self, now: Suggestions, state: TagState, other: TagState) -> Reply:
        """The unanswered additions of one state that the other lacks."""
        rows = [row for row in other.waiting(state.waiting(state.add)) if row not in other.add]
        spread = rows[:: max(len(rows) // SHOWN, 1)][:SHOWN]
        return {"count": len(rows), "photos": [now.run.photos[row] for row in spread]}

    def undo(self, step: int | None = None, undone: bool = True) -> Reply:
        """Undo a step, by default the last of any tab, or bring it back."""
        with self.reading() as now:
            if step is not None and step not in now.answers.steps:
                raise NotFound(f"there is no step {step}")
            if not (concerned := undo_verdicts(self._root, step, undone)):
                return {"photos": []}
            self._keeper.write_soon()
            now.sync()
            run, tag = now.run, now.known(concerned[0][1])
            shown = (run.photos[run.rows[p]] if p in run.rows else p for p, _ in concerned)
            about = {"photos": list(dict.fromkeys(shown)), "tag": tag, "summary": now.summary(tag)}
            return self.pulse() | about

    def rule(self, ruling: rulings.Ruling, stands: bool) -> Reply:
        with self.reading() as now:
            if stands and ruling.rule == "same":
                now.known(ruling.value)
            rulings.set_ruling(self._root, ruling._replace(tag=checked_tag(ruling.tag)), stands)
            self._keeper.write_soon(ruled=True)
            return self.overview()

    def unexported(self) -> Reply:
        return export.pending(self._root, "sure")._asdict()

    def preview(self, changes: str) -> Reply:
        """What an export would do to each file, once the run has caught up with the answers."""
        with self._keeper.writing:
            self._keeper.catch_up()
            pulse = self.pulse()
            outcome = export.export_files(self._root, changes, Options(True), None, "full", False)
        return pulse | _listed(outcome)

    def export(self, changes: str, revision: str) -> Reply:
        with self._keeper.writing, self.reading():
            if self.pulse()["revision"] != revision:
                raise OutOfDate("the answers or the run have changed since the preview")
            return _listed(export.export_files(self._root, changes, Options(), None, "full", False))

    def undo_export(self, dry_run: bool) -> Reply:
        with self._keeper.writing:
            return _listed(undo_export(self._root, Options(dry_run), False))

    def close(self) -> None:
        self._keeper.close()


def _require_unchanged(
    state: TagState, said: Mapping[int, bool | None], were: Mapping[int, bool | None]
) -> None:
    changed = [row for row in said if state.answers.present(row) not in (were[row], said[row])]
    if changed:
        raise OutOfDate(f"{len(changed):,} of these had been answered otherwise in the meantime")


def _require_open(state: TagState, said: Mapping[int, bool | None]) -> None:
    if gone := said.keys() - state.waiting(state.add | state.remove):
        raise OutOfDate(f"{len(gone):,} of these are answered already, or no longer suggested")


def _listed(outcome: Outcome) -> Reply:
    files = {"changed": outcome.changed, "refused": outcome.refused}
    return (
        asdict(outcome)
        | {"keywords": outcome.keywords[:FILES_LISTED]}
        | {
            name: {"count": len(listed), "files": list(listed.items())[:FILES_LISTED]}
            for name, listed in files.items()
        }
    )
