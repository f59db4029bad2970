"""From the options of one command, and what the work folder remembers, to its settings."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from retag.backbones.choice import settle_backbone
from retag.errors import UsageError
from retag.methods.catalog import METHODS
from retag.pipeline.extraction.model import fetch_model
from retag.pipeline.pictures import embeddings_refused
from retag.pipeline.plan import idle_settings, uses_words
from retag.pipeline.work import Work, not_a_work_folder
from retag.settings import PATHS, PRESETS, SETTINGS, Settings, flag
from retag.sources import nuswide
from retag.store.folder import TABLE_FILE, load_settings, locked, save_settings

log = logging.getLogger(__name__)

KEPT_BY_A_NEW_PRESET = ("source", "tags", "catalog")


@contextmanager
def working(
    root: Path,
    options: Mapping[str, Any],
    jobs: int | None = None,
    scheduler: str | None = None,
    start: Settings | None = None,
) -> Iterator[Work]:
    """Lock a work folder, and make it remember `options`. An option of None is forgotten.

    They change the settings that the folder has, or else those of `start`.
    """
    root = root.resolve()
    remembered = start or load_settings(root)
    if remembered is None and not options.get("source"):
        raise not_a_work_folder(root)
    settings = configure(remembered, options)
    _check_places(root, settings)
    fetch_model(settings, chosen=options.get("backbone") is not None)
    with locked(root):
        if settings != load_settings(root):
            save_settings(root, settings)
        yield Work(root, settings, default_jobs() if jobs is None else max(jobs, 1), scheduler)


def default_jobs() -> int:
    from loky import cpu_count  # heeds a container's share of the processor

    return cpu_count()


def configure(remembered: Settings | None, options: Mapping[str, Any]) -> Settings:
    if unknown := options.keys() - SETTINGS.keys():
        raise UsageError(f"there is no setting named {min(unknown)}")
    given = {name: _absolute(name, value) for name, value in options.items() if value is not None}
    kept = asdict(remembered) if remembered else {}
    if remembered and given.get("preset", remembered.preset) != remembered.preset:
        log.info("A new preset: all settings but the source and its tags start afresh.")
        kept = {name: kept[name] for name in KEPT_BY_A_NEW_PRESET}
    kept = {name: value for name, value in kept.items() if name not in options}
    if remembered and remembered.source and "source" in given:
        kept = _moved(kept, Path(remembered.source), Path(given["source"]))
    values = kept | given
    values = asdict(Settings(**PRESETS.get(values.get("preset", ""), {}) | values))

    if values["method"] not in METHODS:
        raise UsageError(f"--method must be one of {', '.join(METHODS)}, not {values['method']}")
    if not values["source"] or not values["source"].strip():
        raise UsageError("the folder of photos is needed")
    source = Path(values["source"])
    if "source" in given and not source.is_dir():
        raise UsageError(f"{source} is not a folder")
    if values["sample"] and source.is_dir() and not nuswide.is_nuswide(source):
        raise UsageError("--sample draws from NUS-WIDE only")
    if not values["features"] and (counts := nuswide.word_counts_file(source)):
        log.info("There are no photos in %s: using its published word counts.", source)
        values["features"] = str(counts)
    if not values["features"]:
        values["backbone"] = settle_backbone(values["backbone"])
    settings = Settings(**values)
    if METHODS[settings.method].graphs and not settings.features and not uses_words(settings):
        raise embeddings_refused(settings)
    if idle := [flag(name) for name in given if name in idle_settings(settings)]:
        log.warning("With these settings, nothing depends on %s.", ", ".join(idle))
    return settings


def _absolute(name: str, value: Any) -> Any:
    return str(Path(value).expanduser().absolute()) if name in PATHS else value


def _moved(kept: dict[str, Any], old: Path, new: Path) -> dict[str, Any]:
    """Files that were inside a collection have moved with it."""
    paths = {name: Path(kept[name]) for name in PATHS if kept.get(name)}
    return kept | {
        name: str(new / path.relative_to(old))
        for name, path in paths.items()
        if path.is_relative_to(old) and not path.exists()
    }


def _check_places(root: Path, settings: Settings) -> None:
    for name in PATHS:
        if (path := getattr(settings, name)) and Path(path).resolve() in (root, root / TABLE_FILE):
            raise UsageError(f"retag would write over {path}; give it a work folder of its own")
