"""Combines a command's options with what the work folder remembers, to give its settings."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from numbers import Integral
from pathlib import Path
from typing import Any

from retag.backbones.choice import settle_backbone
from retag.errors import RetagError, UsageError
from retag.pipeline.configure.checks import check_inputs, check_method, check_paths
from retag.settings import PATHS, PRESETS, SETTINGS, Settings, checked, flag
from retag.sources import nuswide
from retag.workdir.backbone import fetch_model
from retag.workdir.folder import (
    SETTINGS_FILE,
    load_settings,
    locked,
    predates_windows,
    save_settings,
)
from retag.workdir.plan import unused_settings
from retag.workdir.work import Work, not_a_work_folder

log = logging.getLogger(__name__)

TAG_SOURCES = ("tags", "tags_from", "catalog")
KEPT_BY_A_NEW_PRESET = ("source", *TAG_SOURCES)
_OF_FEATURES = (
    *("preset", *KEPT_BY_A_NEW_PRESET),
    *("features", "sample", "seed", "backbone", "precision", "patches", "windows"),
)


@contextmanager
def open_for_writing(
    root: Path,
    options: Mapping[str, Any],
    jobs: int | None = None,
    scheduler: str | None = None,
    start: Settings | None = None,
) -> Iterator[Work]:
    """Lock a work folder, save `options` in it, and yield it. An option of None is forgotten.

    The options change the folder's settings, or those of `start` if that is given. They are saved
    at once, so that a run which is cut off can go on, and taken back if the command is refused.
    """
    root = root.resolve()
    remembered = start or load_settings(root)
    if remembered is None and not options.get("source"):
        raise not_a_work_folder(root)
    settings = configure(remembered, options)
    check_paths(root, settings)
    work = Work(root, settings, _cores(jobs), scheduler)
    fetch_model(settings, chosen=options.get("backbone") is not None)
    with locked(root):
        before = load_settings(root)
        is_old = before is not None and predates_windows(root)
        if is_old and not settings.windows and "siglip" in settings.backbone:
            log.warning(
                "This work folder keeps its features, which are of whole photos. retag now finds "
                "small things better by looking at parts of a photo too: add --windows. It will "
                "look at every photo once more."
            )
        if settings != before or is_old:
            save_settings(root, settings)
        try:
            yield work
        except (RetagError, MemoryError):
            if settings != before:
                _take_back(work, before)
            raise


def _take_back(work: Work, before: Settings | None) -> None:
    """Restore the settings from `before` a refused command.

    A new folder has none, so it keeps those that shaped the features which it has already made.
    """
    if before is None and work.own_path("features").exists():
        kept = {name: getattr(work.settings, name) for name in _OF_FEATURES}
        before = Settings(**PRESETS[work.settings.preset] | kept)
    if before:
        save_settings(work.root, before)
    else:
        (work.root / SETTINGS_FILE).unlink()


def _cores(jobs: object) -> int:
    if jobs is None:
        return default_jobs()
    if not isinstance(jobs, Integral):
        raise UsageError(f"--jobs must be a whole number, not {jobs!r}")
    return max(int(jobs), 1)


def default_jobs() -> int:
    """Return the number of cores that this process may use."""
    from loky import cpu_count  # heeds a container's share of the processor

    return cpu_count()


def configure(remembered: Settings | None, options: Mapping[str, Any]) -> Settings:
    """Return the checked settings that result from applying `options` to the remembered ones."""
    if unknown := options.keys() - SETTINGS.keys():
        raise UsageError(f"there is no setting named {min(unknown)}")
    given = {name: _absolute(name, value) for name, value in options.items() if value is not None}
    kept = asdict(remembered) if remembered else {}
    if remembered and given.get("preset", remembered.preset) != remembered.preset:
        log.info("A new preset: all settings but the source and its tags start afresh.")
        kept = {name: kept[name] for name in KEPT_BY_A_NEW_PRESET}
    kept = {name: value for name, value in kept.items() if name not in options}
    if given.keys() & TAG_SOURCES:  # the one that is given replaces the other
        kept = {name: value for name, value in kept.items() if name not in TAG_SOURCES}
    if remembered and remembered.source and "source" in given:
        kept = _moved(kept, Path(remembered.source), Path(given["source"]))
    values = kept | given
    settings = Settings(**PRESETS.get(values.get("preset", ""), {}) | values)

    check_inputs(settings, given)
    source = Path(settings.source or "")
    if not settings.features and (counts := nuswide.word_counts_file(source)):
        log.info("There are no photos in %s: using its published word counts.", source)
        settings = replace(settings, features=str(counts))
    if not settings.features:
        settings = replace(settings, backbone=settle_backbone(settings.backbone))
    check_method(settings)
    if unused := [flag(name) for name in given if name in unused_settings(settings)]:
        log.warning("With these settings, nothing depends on %s.", ", ".join(unused))
    return settings


def _absolute(name: str, value: Any) -> Any:
    value = checked(name, value)
    return str(Path(value).expanduser().absolute()) if name in PATHS else value


def _moved(kept: dict[str, Any], old: Path, new: Path) -> dict[str, Any]:
    """Return the settings with the paths that were inside a moved collection following it."""
    paths = {name: Path(kept[name]) for name in PATHS if kept.get(name)}
    return kept | {
        name: str(new / path.relative_to(old))
        for name, path in paths.items()
        if path.is_relative_to(old) and not path.exists()
    }
