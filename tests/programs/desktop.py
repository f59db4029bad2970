"""A screen of the tests' own, on which a real photo program runs with a home of its own."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import ImageGrab

from tests.helpers import wait_until

SIZE = (1400, 900)
OFFLINE = ("unshare", "--map-current-user", "--net")


@dataclass
class Desktop:
    home: Path
    screenshot: Path
    """Where a picture of the screen goes if a step fails."""
    display: str = ""

    @property
    def pictures(self):
        return self.home / "Pictures"

    @contextmanager
    def running(self, *command):
        """On a new screen, so that no window of the last sitting is taken for one of this."""
        with _screen() as self.display, self._started(command) as process:
            yield process

    @contextmanager
    def _started(self, command):
        """With no network. digiKam does not start as root, so root runs the programs as nobody."""
        user = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}
        for path in (self.home, *self.home.rglob("*")) if user else ():
            os.chown(path, user["user"], user["group"], follow_symlinks=False)
        with (self.home / "log").open("w") as log:
            process = subprocess.Popen(
                [*OFFLINE, "dbus-run-session", *map(str, command)],
                env=self._environment(),
                cwd=self.home,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **user,
            )
        try:
            yield process
        except Exception as error:
            ImageGrab.grab(xdisplay=self.display).save(self.screenshot)
            error.add_note(f"The screen is in {self.screenshot}.")
            error.add_note((self.home / "log").read_text()[-1000:])
            raise
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env=self._environment(), capture_output=True, text=True)

    def windows(self, name, by="--name"):
        """A search fails if a window closes meanwhile, and that must not pass for "none"."""
        for _ in range(20):
            time.sleep(0.2)  # leaves the processor to the program
            if not (found := self.xdotool("search", "--onlyvisible", by, name)).stderr:
                return found.stdout.split()
        raise AssertionError(found.stderr)

    def wait_for(self, name):
        wait_until(lambda: self.windows(name))
        return self.windows(name)[0]

    def _environment(self):
        variables = {"HOME": str(self.home), "DISPLAY": self.display, "NO_AT_BRIDGE": "1"}
        return variables | {"PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}


@contextmanager
def _screen():
    """Yields the name of the display."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    size = "{}x{}x24".format(*SIZE)
    with subprocess.Popen(
        [*command, "-screen", "0", size], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()
