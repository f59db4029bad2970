"""How far long work has come: a bar on a terminal, and else a line each minute."""

import logging
import time

from tqdm import tqdm

log = logging.getLogger(__name__)

SECONDS_A_LINE = 60


class Progress:
    """Counts finished units of work, and shows the rate and the time left."""

    def __init__(self, what: str, total: int, unit: str, done: int) -> None:
        self.what, self.total, self.unit, self.first, self.done = what, total, unit, done, done
        self.started = self.told = time.monotonic()
        self.bar = tqdm(
            desc=what,
            total=total,
            initial=done,
            unit=f" {unit}s",
            disable=None if log.isEnabledFor(logging.INFO) else True,
            leave=False,
            delay=0.5,
            smoothing=0.02,  # work arrives in bursts, one from each core
        )

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self.bar.close()

    def update(self, count: int = 1) -> None:
        self.done += count
        self.bar.total = self.total  # which may be learned on the way
        self.bar.update(count)
        if self.bar.disable and count and time.monotonic() - self.told >= SECONDS_A_LINE:
            self.told = time.monotonic()
            left = tqdm.format_interval(max(self.total - self.done, 0) / self.rate())
            so_far = f"{self.done:,} of {self.total:,} {self.unit}s"
            log.info("%s: %s, %.1f a second, %s left", self.what, so_far, self.rate(), left)

    def rate(self) -> float:
        """Return how many units a second have been done since the start."""
        return (self.done - self.first) / max(time.monotonic() - self.started, 1e-6)


def progress(what: str, total: int, unit: str, done: int = 0) -> Progress:
    """Return a progress bar named `what`, for `total` units of which `done` are finished."""
    if done:
        log.info("%s: %s of %s %ss were already done", what, f"{done:,}", f"{total:,}", unit)
    return Progress(what, total, unit, done)
