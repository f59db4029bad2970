"""A progress bar for long work, shown only on a terminal."""

import logging

from tqdm import tqdm

log = logging.getLogger(__name__)


def progress(what: str, total: int, unit: str, done: int = 0) -> tqdm:
    if done:
        log.info("%s: %s of %s %ss were already done", what, f"{done:,}", f"{total:,}", unit)
    quiet = None if log.isEnabledFor(logging.INFO) else True
    return tqdm(
        desc=what, total=total, initial=done, unit=unit, disable=quiet, leave=False, delay=0.5
    )
