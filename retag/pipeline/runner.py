"""Finds which artifacts are stale and why, and runs the stages that make them."""

import logging
import shutil
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module

from retag.errors import RetagError, UsageError
from retag.pipeline import fingerprints
from retag.pipeline.messages import NOT_MADE, announce_stage
from retag.settings import flag
from retag.sources.unread import describe_unread
from retag.types import ArtifactState
from retag.workdir.artifacts.artifact import Artifact, ArtifactRecord, MissingArtifact
from retag.workdir.artifacts.collection import Collection
from retag.workdir.folder import TABLE_FILE
from retag.workdir.plan import STAGES, needed
from retag.workdir.work import CHUNKS, Work

log = logging.getLogger(__name__)


def update(work: Work, target: str = "decisions") -> list[str]:
    """Bring `target` and all that it depends on up to date. Returns the artifacts it made."""
    return [name for name in needed(work.settings, target) if refresh(work, name, target)]


def refresh(work: Work, name: str, goal: str | None = None) -> bool:
    """Run one stage if its settings or inputs have changed, and return whether it ran.

    The artifacts before it are taken as they are. If the artifact `goal` will not fit in memory or
    on disk, that is raised before any pixel is read.
    """
    stage = STAGES[name]
    record = wanted_record(work, name, fingerprints.of_other_inputs(work, stage.other_inputs))
    if name == "collection" and not work.parent and work.listing.unread:
        log.info(describe_unread(work.listing.unread))
    why = _difference(work, record)
    if why and work.parent and not _difference(work.parent, record):
        work.own_path(name).unlink(missing_ok=True)
    elif why:
        if goal and name == "features" and not work.settings.features:
            from retag.pipeline.budget import check_before_extraction

            check_before_extraction(work, solving="scores" in needed(work.settings, goal))
        announce_stage(work, name, why)
        if record.settings.get("rounds", 1) > 1:
            from retag.pipeline.rounds import solve_in_rounds

            solve_in_rounds(work, record, refresh)
        else:
            import_module(f"retag.pipeline.stages.{stage.module}").run(work, record)
    shutil.rmtree(work.root / CHUNKS / name, ignore_errors=True)
    with suppress(OSError):
        (work.root / CHUNKS).rmdir()
    return bool(why)


def run_command(work: Work, command: str) -> list[str]:
    """Run the stages of one command, and return the artifacts that were made.

    Raises RetagError if an earlier stage must run first.
    """
    if command not in {stage.command for stage in STAGES.values()}:
        raise UsageError(f"there is no stage named {command}")
    plan = needed(work.settings)
    names = [name for name in plan if STAGES[name].command == command]
    if not names:
        given = " and --features" if work.settings.features else ""
        log.info("%s: not needed with --method %s%s", command, work.settings.method, given)
        return []
    require_current(work, *(n for n in needed(work.settings, names[-1]) if n not in names))
    made = [name for name in names if refresh(work, name, names[-1])]
    if not made:
        log.info("%s: up to date", command)
    return made


def require_current(work: Work, *names: str, look_at: Iterable[str] = ()) -> None:
    """Raise RetagError, naming the command to run, if an artifact is missing or stale.

    Of the inputs outside the folder, only `look_at` are checked. Changes to the user's files are
    left to `run`, and to the stage that reads those files.
    """
    rested_on = {earlier for name in names for earlier in needed(work.settings, name)}
    for name, command, state, why in stale(work, *look_at):
        if name in rested_on:
            what = f"is stale ({why})" if state == "stale" else "is missing"
            raise RetagError(f"{name}.h5 {what}; run `retag {command}` first, or `retag run`")


def is_consistent(work: Work, name: str) -> bool:
    """Return whether the artifact was made from the others as they are now.

    Settings that have changed since do not count.
    """
    if not work.path(name).exists():
        return False
    with work.open(Artifact, name) as made:
        inputs = made.record.inputs.items()
    return all(is_consistent(work, n) and work.fingerprint(n) == then for n, then in inputs)


def require_consistent(work: Work, name: str) -> None:
    """Raise RetagError unless the artifact and its inputs can safely be read together."""
    if not is_consistent(work, name):
        require_current(work, name)


def status(work: Work, most_photos: int | None) -> list[ArtifactState]:
    """Return every artifact's state. A source of over `most_photos` is assumed unchanged."""
    look_at = {name for stage in STAGES.values() for name in stage.other_inputs}
    with suppress(MissingArtifact), work.open(Collection) as collection:
        if most_photos and len(collection) > most_photos:
            log.info("The photos were not checked for changes; --scan does that.")
            look_at -= fingerprints.LISTED
    return states(work, look_at)


def states(work: Work, look_at: set[str]) -> list[ArtifactState]:
    """Return every artifact's state. Of the inputs outside the folder, `look_at` are checked."""
    plan = needed(work.settings)
    found: dict[str, ArtifactState] = {}
    for name, stage in STAGES.items():
        behind = [n for n in stage.reads(work.settings)[0] if found[n].state != "done"]
        if name not in plan:
            found[name] = ArtifactState(name, stage.command, "not needed", "")
        elif not work.path(name).exists():
            found[name] = ArtifactState(name, stage.command, "missing", NOT_MADE)
        else:
            why = f"{behind[0]}.h5 must be made first" if behind else _check(work, name, look_at)
            found[name] = ArtifactState(name, stage.command, "stale" if why else "done", why or "")
    return list(found.values())


def stale(work: Work, *look_at: str) -> list[ArtifactState]:
    """Return those of the `states` whose artifacts must be made, or made again."""
    return [found for found in states(work, set(look_at)) if found.state in ("stale", "missing")]


def wanted_record(work: Work, name: str, other_inputs: dict[str, str]) -> ArtifactRecord:
    """Return the record that the artifact would have if it were made now."""
    inputs, settings = STAGES[name].reads(work.settings)
    return ArtifactRecord(
        name,
        {setting: getattr(work.settings, setting) for setting in settings},
        {source: work.fingerprint(source) for source in inputs},
        other_inputs,
    )


def _check(work: Work, name: str, look_at: set[str]) -> str | None:
    outside = set(STAGES[name].other_inputs)
    try:
        now = fingerprints.of_other_inputs(work, outside & look_at)
    except RetagError as error:
        return str(error)
    return _difference(work, wanted_record(work, name, now), unseen=outside - look_at)


def _difference(work: Work, wanted: ArtifactRecord, unseen: set[str] | None = None) -> str | None:
    """Return why the artifact does not match `wanted`, or None if it does."""
    path = work.path(wanted.artifact)
    if (made := work.record(wanted.artifact)) is None:
        return "the file is damaged" if path.exists() else NOT_MADE
    for name, value in wanted.settings.items():
        if (old := made.settings.get(name, value)) != value:
            return f"{flag(name)} changed from {old} to {value}"
    compared = (made.other_inputs.keys() | wanted.other_inputs.keys()) - (unseen or set())
    for name in sorted(compared, key=lambda name: (name != "version", name)):  # it changes others
        if made.other_inputs.get(name) != wanted.other_inputs.get(name):
            return fingerprints.describe_change(name)
    for name, fingerprint in wanted.inputs.items():
        if made.inputs.get(name) != fingerprint:
            return f"{name}.h5 changed"
    if (made.settings, made.inputs) != (wanted.settings, wanted.inputs):
        return "it was made with other settings"
    if wanted.artifact == "decisions":
        table = path.with_name(TABLE_FILE)
        if not table.exists() or table.stat().st_mtime_ns < path.stat().st_mtime_ns:
            return f"{TABLE_FILE} was not written"
    return None
