"""The checks of a command's options that are made before the work folder is touched."""

import os
from collections.abc import Collection
from pathlib import Path

from retag.errors import UsageError
from retag.methods.catalog import METHODS
from retag.settings import PATHS, Settings, flag
from retag.sources import nuswide
from retag.sources.features_file import holds_embeddings
from retag.sources.folder import photo_in_work_folder
from retag.sources.listing import is_text
from retag.workdir.folder import SETTINGS_FILE, TABLE_FILE
from retag.workdir.pictures import embeddings_refused
from retag.workdir.plan import uses_words


def check_inputs(settings: Settings, given: Collection[str]) -> None:
    """Raise UsageError for inputs that are missing or that contradict each other.

    Only the paths that were `given` in this command must exist, since a late stage needs no photo.
    """
    if settings.method not in METHODS:
        raise UsageError(f"--method must be one of {', '.join(METHODS)}, not {settings.method}")
    if not settings.source or not settings.source.strip():
        raise UsageError("the folder of photos is needed")
    sources = [flag(name) for name in ("tags", "tags_from", "catalog") if getattr(settings, name)]
    if len(sources) > 1:
        raise UsageError(f"the tags come from {sources[0]} or from {sources[1]}, not from both")
    source = Path(settings.source)
    if not is_text(settings.source):
        shown = os.fsencode(source).decode(errors="backslashreplace")
        raise UsageError(f"the name of {shown} is not UTF-8; rename the folder, or link to it")
    if "source" in given and not source.is_dir():
        raise UsageError(f"{source} is not a folder")
    for name in PATHS:
        is_there = Path.exists if name == "tags" else Path.is_file  # a data set may be a folder
        if name in given and name != "source" and not is_there(Path(getattr(settings, name))):
            raise UsageError(f"{flag(name)}: there is no file {getattr(settings, name)}")
    if settings.sample and source.is_dir() and not nuswide.is_nuswide(source):
        raise UsageError("--sample draws from NUS-WIDE only")


def check_method(settings: Settings) -> None:
    """Raise UsageError if the method needs word counts and the features are embeddings."""
    if METHODS[settings.method].graphs:
        brought = settings.features
        if holds_embeddings(Path(brought)) if brought else not uses_words(settings):
            raise embeddings_refused(settings)


def check_paths(root: Path, settings: Settings) -> None:
    """Raise UsageError if the work folder would overwrite an input, or hide photos."""
    for name in PATHS:
        if (path := getattr(settings, name)) and Path(path).resolve() in (root, root / TABLE_FILE):
            raise UsageError(f"retag would write over {path}; give it a work folder of its own")
    is_inside = root.is_relative_to(Path(settings.source or "").resolve())
    if is_inside and not (root / SETTINGS_FILE).exists() and (photo := photo_in_work_folder(root)):
        raise UsageError(
            f"{root} holds photos, such as {photo}, and a work folder is no part of the "
            "collection; give retag a folder of its own"
        )
