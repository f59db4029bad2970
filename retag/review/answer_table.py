"""The owner's answers and rulings as a plain table, which any work folder can read."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import cast, get_args

from retag.errors import RetagError, UsageError
from retag.export.outputs import check_output
from retag.keywords import clean_text, fold
from retag.review.state.answers import checked_tag
from retag.review.state.run import TagKey, tag_key
from retag.sources.tables.names import PhotoFinder
from retag.sources.tables.rows import escape, read_rows
from retag.system.atomic import replacing
from retag.types import AnswersRead
from retag.workdir.answers import last_vocabulary
from retag.workdir.artifacts.features import Features
from retag.workdir.history import rulings
from retag.workdir.history.photos import likeliest_copy
from retag.workdir.history.rulings import Ruling
from retag.workdir.history.verdicts import (
    Manner,
    Verdict,
    current_entries,
    read_log,
    read_verdicts,
    record_step,
    teaching_entries,
)
from retag.workdir.work import Work

COLUMNS = ("photo", "tag", "answer", "manner", "digest", "value")
"""A ruling has no photo. Its answer is the rule, and its value the kind or the other tag."""
_ANSWERS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_Answer = tuple[Verdict, Manner]


def write_answers(work: Work, path: Path, overwrite: bool = False) -> int:
    """Write a table that is safe in a spreadsheet, and return the number of its rows.

    Without `overwrite`, a file is replaced only if the work folder knows all that it says.
    """
    check_output(work, path)
    if not overwrite and path.exists() and path.stat().st_size:
        _require_nothing_lost(work, path)
    entries = sorted(current_entries(read_log(work.root)), key=lambda entry: entry.verdict)
    taught = {entry for entry in teaching_entries(entries) if entry.manner == "check"}
    rows: list[tuple[str, ...]] = []
    for entry in entries:
        photo, digest, tag, present = entry.verdict
        manner = "seen" if entry in taught else entry.manner
        rows.append((photo, tag, "yes" if present else "no", manner, digest, ""))
    rows += [("", tag, rule, "", "", value) for tag, rule, value in rulings.list_rulings(work.root)]
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([COLUMNS, *(map(escape, row) for row in rows)])
    return len(rows)


def _require_nothing_lost(work: Work, path: Path) -> None:
    """Refuse a file that is no table of answers, or has answers that this folder never had."""
    try:
        answers, ruled = _parse(path)
    except RetagError:
        raise RetagError(f"{path} is no table of answers; --overwrite replaces it") from None
    said = [entry.verdict for entry in read_log(work.root)]
    known = {
        (photo, fold(v.tag), v.present) for v in said for photo in (v.photo, v.digest) if photo
    }
    unknown = sum(
        known.isdisjoint((photo, fold(v.tag), v.present) for photo in (v.photo, v.digest))
        for v, _ in answers
    )
    if unknown := unknown + len(set(ruled) - set(rulings.list_rulings(work.root))):
        raise RetagError(
            f"{path} has {unknown:,} answers or rulings that this work folder lacks. Take them in "
            "with --read first, give another file, or add --overwrite to lose them"
        )


def read_answers(work: Work, path: Path) -> AnswersRead:
    """Add a table's answers as one step. Where they differ from the folder's own, they win.

    A photo is found by its content, else by its name. An answer whose photo is not there is kept
    all the same, and counts once the photo has come.
    """
    answers, ruled = _parse(path)
    with work.open(Features) as features:
        digests = features.digests()
    key = cache(partial(tag_key, last_vocabulary(work)))
    had, placed = defaultdict(list), dict[tuple[str, TagKey], _Answer]()
    for verdict in read_verdicts(work.root):
        had[verdict.photo, key(verdict.tag)].append(verdict)
    for verdict, manner in _located(answers, digests, work.source):
        first, _ = placed.setdefault((verdict.photo, key(verdict.tag)), (verdict, manner))
        if first.present != verdict.present:
            raise RetagError(f"{path} says both yes and no of {verdict.tag} on {verdict.photo}")
    new, step = set(), list[_Answer]()
    for cell, (verdict, manner) in placed.items():
        if {earlier.present for earlier in had.get(cell, ())} != {verdict.present}:
            new.add(cell)
            # An answer takes the names of those that it replaces.
            step += [(verdict._replace(tag=v.tag), manner) for v in had.get(cell, [verdict])]
    new_rulings = set(ruled) - set(rulings.list_rulings(work.root))
    if new or new_rulings:
        record_step(work.root, step, rulings=rulings.ruling_changes(work.root, ruled))
    absent = sorted({photo for photo, _ in placed} - digests.keys())
    return AnswersRead(len(new), len(new & had.keys()), len(new_rulings), absent)


def _located(answers: list[_Answer], digests: dict[str, str], source: Path) -> Iterator[_Answer]:
    """Yield the answers with the names and digests that their photos have in this collection."""
    names, copies = list(digests), defaultdict(list)
    finder = PhotoFinder(names, source)
    for name, digest in digests.items():
        copies[digest].append(name)
    for (photo, digest, tag, present), manner in answers:
        if digest and digest in copies:
            photo = photo if photo in copies[digest] else likeliest_copy(copies[digest], photo)
        elif not digest and (index := finder.find(photo)) is not None:
            # With other content, a loosely matching name is likely another IMG_0001.JPG.
            photo = names[index]
        yield Verdict(photo, digests.get(photo, digest), tag, present), manner


def _parse(path: Path) -> tuple[list[_Answer], list[Ruling]]:
    answers, ruled = [], []
    for cells in _records(path):
        photo, tag, answer, manner, digest, value = (cells.get(name, "") for name in COLUMNS)
        answer, manner = answer.lower(), manner.lower() or "seen"
        try:
            if not photo:
                ruled.append(rulings.checked(Ruling(tag, answer, value)))
            elif answer and answer not in _ANSWERS:
                raise UsageError(f"an answer is yes or no, not {answer}")
            elif manner not in get_args(Manner):
                raise UsageError(f"a manner is one of {', '.join(get_args(Manner))}, not {manner}")
            elif answer:
                verdict = Verdict(photo, digest.lower(), checked_tag(tag), _ANSWERS[answer])
                answers.append((verdict, cast(Manner, manner)))
        except UsageError as error:
            raise RetagError(f"{path}, in the row of {photo or tag}: {error}") from None
    return answers, ruled


def _records(path: Path) -> Iterator[dict[str, str]]:
    """Return the rows below the header, by its names."""
    rows = iter(read_rows(path))
    for row in rows:
        header = [fold(clean_text(cell)) for cell in row]
        if set(COLUMNS[:3]) <= set(header):
            named = (dict(zip(header, cells, strict=False)) for cells in rows)
            return (cells for cells in named if sum(map(bool, cells.values())) > 1)
    raise RetagError(f"{path} has no row that names the columns photo, tag and answer")
