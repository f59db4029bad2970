"""The state behind the review page, and the rules by which no answer is lost or invented.

An answer names its photo, and what the page took the earlier answer to be. An answer in bulk holds
only for suggestions that are still open. If either is out of date, nothing of the step is saved.
"""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from retag.errors import RetagError, UsageError
from retag.photos.thumbnail import photo_path
from retag.pipeline.queries.explain import Explainer
from retag.pipeline.relearning import catch_up
from retag.pipeline.runner import is_consistent
from retag.pipeline.table import write_table
from retag.review.answering.guide import Guide
from retag.review.answering.saving import (
    Answer,
    changed_tags,
    effects,
    require_as_shown,
    saved_as,
    verdicts_of,
)
from retag.review.state.answers import checked_tag
from retag.review.state.background import BackgroundWriter, needs_relearning
from retag.review.state.run import NotFound, OutOfDate
from retag.review.state.suggestions import Suggestions
from retag.review.state.tag_state import TagState
from retag.sources.folder import stamp
from retag.types import KINDS
from retag.workdir.artifacts.artifact import digest
from retag.workdir.folder import SETTINGS_FILE, TABLE_FILE
from retag.workdir.history.database import FILE as HISTORY_FILE
from retag.workdir.history.rounds import note_round
from retag.workdir.history.rulings import Ruling, checked, set_rulings
from retag.workdir.history.steps import Naming, list_steps, set_undone
from retag.workdir.history.verdicts import Manner, record_step
from retag.workdir.work import Work

Reply = dict[str, Any]
NamedAnswers = Sequence[tuple[str, bool | None]]
"""Pairs of a photo or a tag, and an answer. None withdraws the earlier answer."""


class Reviewer:
    """Takes no lock on the work folder: a run may go on beside it, and is shown once it ends."""

    def __init__(self, work: Work) -> None:
        self.root, self._jobs = work.root, work.jobs
        self.library = digest(str(work.root.resolve()))
        """Tells this work folder from another that is later served at the same address."""
        self._lock = threading.RLock()
        self.writer = BackgroundWriter(work)
        self._load()
        if _is_newer(work.root / HISTORY_FILE, work.root / TABLE_FILE):  # a review was cut short
            self.writer.write_soon()

    def _load(self) -> None:
        stamps, work = self._stamps(), Work.reading(self.root, self._jobs)
        suggestions, explainer = Suggestions(work), Explainer(work)
        self._suggestions, self.explainer, self._loaded = suggestions, explainer, stamps
        self._guide, run = Guide(suggestions), suggestions.run
        self._run = digest([suggestions.rescorer.fingerprint, run.collection, run.basis])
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
            self._suggestions.sync()
            self._relearn_if_needed([Naming(self.root).basis, self._suggestions.listed_rulings])
            yield self._suggestions

    def _relearn_if_needed(self, tag_changes: Any) -> None:
        if tag_changes != self._checked_for or (self._relearning and not self.writer.is_busy):
            self._checked_for = tag_changes
            with suppress(RetagError):
                was_running = self._relearning and self.writer.is_busy
                self._relearning = needs_relearning(Work.reading(self.root)) or was_running
            if self._relearning:
                self.writer.write_soon(relearn=True)

    def status(self) -> Reply:
        with self.reading():
            return self._status()

    def _status(self) -> Reply:
        """Return what tells the page whether it is up to date.

        `revision` changes with anything that the page shows of photos and tags.
        """
        last, undone, exports = self._suggestions.answers.progress
        return {
            "library": self.library,
            "run": self._run,
            "basis": self._suggestions.run.basis,
            "revision": digest([self._run, last, sorted(undone), self._relearning]),
            "relearning": self._relearning,
            "exports": exports,
        }

    def overview(self) -> Reply:
        with self.reading() as suggestions:
            return self._status() | {
                "collection": suggestions.run.work.source.name,
                "photos": len(suggestions.run.photos),
                "untagged": sum(not keywords for keywords in suggestions.run.keywords),
                "learns": suggestions.learns,
                "readsText": suggestions.run.reads_text,
                "classes": suggestions.run.dataset is not None,
                "kinds": KINDS,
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
    ) -> Reply:
        """Return the next round for `tag`, or else the guide's `among` these tags or all.

        A tag's `purpose` may be teach or check. The guide's may be more, to go on past its end.
        """
        with self.reading() as suggestions:
            guide = self._guide
            if tag is None:
                tags = suggestions.tags() if among is None else among
                chosen = guide.next_round(tags, goes_on=purpose == "more")
            else:
                make = {"teach": guide.teach, "check": guide.check}.get(purpose or "")
                chosen = (make or guide.round_for)(suggestions.spelling(tag) or checked_tag(tag))
            return {
                "basis": suggestions.run.basis,
                "purpose": chosen.purpose,
                "worth": chosen.worth,
                "least": chosen.least,
                "left": chosen.left,
                "done": len(suggestions.rounds),
                "summary": chosen.tag and suggestions.summary(chosen.tag),
                "items": [suggestions.question(tag, row) for tag, row in chosen.questions],
            }

    def answer(self, tag: str, verdicts: NamedAnswers, manner: Manner = "seen") -> Reply:
        """Save a program's answers on one tag, which replace whatever was said before."""
        with self.reading() as suggestions:
            said = suggestions.state(checked_tag(tag)).answers.present
            answers = [Answer(p, tag, yes, said(suggestions.run.row(p))) for p, yes in verdicts]
            return self.save(answers, manner) | {"summary": self.summary(tag)}

    def answer_photo(self, photo: str, verdicts: NamedAnswers, basis: int | None = None) -> Reply:
        """Save answers on several tags of one photo as a step. None may have another answer."""
        return self.save([Answer(photo, *verdict) for verdict in verdicts], basis=basis)

    def accept_rest(self, tag: str, check: Reply) -> Reply:
        """Accept the additions of which `check` speaks, if it is still the tag's check."""
        with self.reading() as suggestions:
            state = suggestions.state(suggestions.known(tag))
            if not state.check or state.check._asdict() != check:
                raise OutOfDate("the suggestions have changed since they were checked")
            rest = (suggestions.run.photos[row] for row in state.waiting(state.check_order))
            return self.save([Answer(photo, tag, True) for photo in rest], "bulk", least=math.inf)

    def save(
        self,
        answers: Sequence[Answer],
        manner: Manner = "seen",
        passed: Sequence[Answer] = (),
        basis: int | None = None,
        least: float | None = None,
    ) -> Reply:
        """Save answers as one step, learn from it, and return what that has changed.

        `passed` are the questions of a round of which the owner could not tell, and `least` is as
        the round gave it. `basis` is that of the page, which may not have heard of a change to the
        keywords yet. A step that is sent again is saved once.
        """
        with self.reading() as suggestions:
            run, follows, repair = suggestions.run, self._status()["revision"], suggestions.repair
            states = {answer.tag: self._state(answer.tag, basis) for answer in (*answers, *passed)}
            cells = [(states[answer.tag], run.row(answer.photo), answer) for answer in answers]
            said: list[tuple[Answer, Manner]] = [(answer, manner) for answer in answers]
            said += [(a, "check") for a in passed if states[a.tag].waiting([run.row(a.photo)])]
            stored = [(a, verdicts_of(suggestions, states[a.tag], a, how)) for a, how in said]
            step = [verdict for _, verdicts in stored for verdict in verdicts]
            tags = set(suggestions.tags())
            if not (number := saved_as(suggestions, step)) and step:
                require_as_shown(cells, manner)
                if basis not in (None, run.basis):  # so it counts as given before the change
                    step = [(v._replace(tag=a.tag), how) for a, made in stored for v, how in made]
                number = record_step(self.root, step, run.basis if basis is None else basis)
                self.writer.write_soon()
                suggestions.sync()
            names = [suggestions.state(state.name).name for state in states.values()]
            if number and least is not None:
                settled = [t for t in names if least == math.inf or self._guide.settles(t, least)]
                note_round(self.root, number, run.features, settled)
                suggestions.read_rounds()
            changed = dict.fromkeys([*names, *changed_tags(repair, suggestions.repair)])
            # The page reads all tags again if it has missed another step, or if a tag has gone.
            has_all = tags <= set(suggestions.tags())
            is_alone = has_all and suggestions.answers.progress.last == number
            return {
                **self._status(),
                **effects(suggestions, repair, names),
                "follows": is_alone and follows,
                "step": number,
                "changed": [suggestions.summary(t) for t in changed if suggestions.spelling(t)],
                "summary": suggestions.summary(names[0]) if len(names) == 1 else None,
            }

    def _state(self, tag: str, basis: int | None) -> TagState:
        """Return the state of a tag that is named as it was at `basis`."""
        name, now = checked_tag(tag), self._suggestions.run.basis
        if basis in (None, now):
            return self._suggestions.state(name)
        if (renamed := Naming(self.root, now).name(name, basis or 0)) is None:
            raise OutOfDate(f"“{name}” has been deleted in the meantime")
        return self._suggestions.state(renamed)

    def rule(
        self,
        ruling: Ruling,
        stands: bool,
        shown: Sequence[Ruling] | None = None,
        basis: int | None = None,
    ) -> Reply:
        """Make a ruling or take it back, unless those on its tags are no longer as `shown`."""
        with self.reading() as suggestions:
            ruling = ruling._replace(tag=self._state(ruling.tag, basis).name)
            if stands and ruling.rule == "same":
                ruling = ruling._replace(value=suggestions.known(ruling.value))
            if stands:
                _require_possible(suggestions, ruling)
            differing = set(suggestions.listed_rulings) ^ set(shown) if shown is not None else ()
            if any(other.tags & checked(ruling).tags for other in differing):
                raise OutOfDate("a ruling on that tag has been changed in the meantime")
            made, withdrawn = ([ruling], []) if stands else ([], [ruling])
            step = set_rulings(self.root, made, withdrawn, suggestions.run.basis)
            self.writer.write_soon()
            return self.overview() | {"step": step}

    def undo(self, number: int | None = None, undone: bool = True) -> Reply:
        """Undo a step of any kind, or bring it back.

        By default that is the last one that was not made in a photo program or by an export.
        """
        steps = {step.number: step for step in list_steps(self.root)}
        with self.reading() as suggestions:
            answers, run = suggestions.answers.steps, suggestions.run
            elsewhere = {n for n, entries in answers.items() if entries[0].manner == "program"}
        standing = {n for n, step in steps.items() if not step.undone and not step.export}
        if number is None and (number := max(standing - elsewhere, default=None)) is None:
            return {"photos": []}
        if number not in steps:
            raise NotFound(f"there is no step {number}")
        if steps[number].keywords:
            with self.writer.holding() as work:
                set_undone(self.root, number, undone)
                if not catch_up(work):
                    write_table(work)
        else:
            set_undone(self.root, number, undone)
            self.writer.write_soon()
        verdicts = [entry.verdict for entry in answers.get(number, ())]
        shown = (run.photos[run.rows[p]] if p in run.rows else p for p, *_ in verdicts)
        tag = self.summary(verdicts[0].tag)["name"] if verdicts else None
        return self.status() | {"photos": list(dict.fromkeys(shown)), "tag": tag}

    def close(self) -> None:
        self.writer.close()


def _is_newer(path: Path, other: Path) -> bool:
    return path.exists() and (not other.exists() or other.stat().st_mtime <= path.stat().st_mtime)


def _require_possible(suggestions: Suggestions, ruling: Ruling) -> None:
    for tag in ruling.tags if ruling.rule == "same" else ():
        if suggestions.summary(tag)["rare"]:
            raise UsageError(f"“{tag}” is too rare to be joined; merge it under Keywords")
    if ruling.rule == "kind" and suggestions.summary(ruling.tag)["judges"]:
        raise UsageError(f"“{ruling.tag}” judges a person, so it goes only where you put it")
