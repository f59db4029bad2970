"""How long the review page waits for each route of its server.

A scripted owner goes through every view, over HTTP to `retag review`, and the page is then opened
again with new tags that no run has seen. WORK is a finished run, which is copied; by default a
synthetic library is made. An export is only previewed, so no photo's file changes. Times are by
the clock, and by the server's use of the processor, which other work disturbs less.
"""

import json
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import click
import numpy as np
import psutil

from benchmarks.large_library import large_library
from benchmarks.timing import retag
from retag.review.server import create_app

HERE = Path(__file__).parent.parent
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
ROUNDS, REPEATS, NEW_TAGS = 8, 3, 10
LEAST_COMPARED = 0.05
"""The system counts the processor's time in hundredths of a second."""
Times = defaultdict[str, list[np.ndarray]]
"""For each kind of request, the seconds of each by the clock and by the processor."""


class Client:
    """Sends requests, and notes their times under their method, path and `case`."""

    def __init__(self, address: str, server: psutil.Process, times: Times) -> None:
        self.address, self.server, self.times = address, server, times

    def clocks(self) -> np.ndarray:
        return np.array([time.perf_counter(), sum(self.server.cpu_times()[:2])])

    def get(self, path: str, case: str = "", **query: object) -> Any:
        return self.send(f"GET {path} {case}", f"{path}?{urlencode(query)}", None)

    def post(self, path: str, case: str = "", **body: object) -> Any:
        return self.send(f"POST {path} {case}", path, json.dumps(body).encode())

    def send(self, label: str, path: str, body: bytes | None) -> Any:
        request = Request(self.address + path, body, {"Content-Type": "application/json"})
        start = self.clocks()
        with urlopen(request) as response:
            content = response.read()
        self.times[label].append(self.clocks() - start)
        return json.loads(content) if path.startswith("/api") else content


def teach(client: Client) -> None:
    chosen = client.get("/api/round", "first")
    for _ in range(ROUNDS):
        items = enumerate(chosen["items"])
        answers = [[item["photo"], at < 7, None, item["tag"]] for at, item in items]
        client.post("/api/answers", "a round", manner="seen", answers=answers, least=2)
        chosen = client.get("/api/round", purpose="more")


def check_a_tag(client: Client) -> None:
    tag = max(client.get("/api/tags")["tags"], key=lambda tag: tag["add"])["name"]
    for _ in range(2):
        items = client.get("/api/round", "a check", tag=tag, purpose="check")["items"]
        answers = [[item["photo"], True, None, tag] for item in items]
        saved = client.post("/api/answers", "a check", manner="check", answers=answers, least=2)
    step = client.post("/api/accept-rest", tag=tag, check=saved["summary"]["check"])["step"]
    client.post("/api/undo", step=step)
    client.post("/api/redo", step=step)


def go_through_suspects(client: Client) -> None:
    for queue in ("wrong", "missing", "unsure", "all") * REPEATS:
        for suspect in client.get("/api/suspects", queue, queue=queue)["suspects"][:1]:
            photo, tag = suspect["photo"], suspect["given"] or suspect["offers"][0]["tag"]
            client.get("/api/why", photo=photo, tag=tag)
            client.post("/api/suspects", photo=photo, answers=[[tag, queue == "all"]], offers=[])


def browse(client: Client) -> None:
    tags = sorted(client.get("/api/tags")["tags"], key=lambda tag: -tag["add"])
    for number, tag in enumerate(tag["name"] for tag in tags[:REPEATS]):
        client.get("/api/status")
        client.get("/api/tag", tag=tag)
        client.get("/api/suggestions", tag=tag)
        photo = client.get("/api/folder", folder=client.get("/api/folders")[0][0])[number][0]
        client.get("/api/photo", photo=photo)
        client.post("/api/verdicts", tag=tag, verdicts=[[photo, True]])
        client.get("/api/search", "a tag", words=tag)
        client.get("/api/search", "a photo", like=photo)
        words = f"a bicycle in the rain, {client.server.pid} {number}"  # which no cache has
        client.get("/api/search", "words" if number else "first words", words=words)
        client.get("/api/history")
        client.get("/")
        client.get("/static/main.js")
        with suppress(HTTPError):  # the photos of a run on features need not exist
            client.get("/picture/small", photo=photo)


def make_new_tags(client: Client) -> None:
    photos = client.get("/api/folder", folder=client.get("/api/folders")[0][0])
    for number in range(NEW_TAGS):
        answers = [[photos[number % len(photos)][0], True, None, f"kite of {number} colours"]]
        client.post("/api/answers", "a new tag", manner="seen", answers=answers)


def tidy_and_export(client: Client) -> None:
    client.get("/api/unexported")
    client.get("/api/export")
    client.post("/api/export", "a preview", action="sidecars", changes="sure", token=None)
    plan = client.get("/api/keywords")
    change = [plan["keywords"][0]["keyword"], "rename", "another name"]
    client.post("/api/keywords", changes=[change], revision=plan["revision"])
    ruling = [client.get("/api/tags", "after a renaming")["tags"][0]["name"], "never", ""]
    client.post("/api/rulings", ruling=ruling, stands=True, shown=[])


def visit(client: Client, *views: Callable[[Client], None]) -> None:
    for view in views:
        try:
            view(client)
        except (HTTPError, KeyError) as error:  # an older checkout may take other requests
            print(f"{view.__name__} ended early: {error!r}", file=sys.stderr)


@contextmanager
def serving(checkout: Path, work: Path, times: Times, label: str) -> Iterator[Client]:
    """Start `retag review`. The time until the first view has all it shows goes under `label`."""
    command = [sys.executable, "-m", "retag", "review", "--work", work, "--port", "0"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=checkout) as server:
        try:
            address = server.stdout.readline().strip().rstrip("/")
            client = Client(address, psutil.Process(server.pid), times)
            client.get("/api/tags", "first")
            client.get("/api/suspects", "first")
            times[label].append(client.clocks() - [start, 0])
            yield client
        finally:
            server.kill()


def time_routes(checkout: Path, work: Path) -> Times:
    times: Times = defaultdict(list)
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(work, Path(scratch, "work"))
        retag("run", "--work", copy, folder=checkout)
        with serving(checkout, copy, times, "open") as client:
            visit(client, teach, go_through_suspects, browse, check_a_tag, make_new_tags)
        with serving(checkout, copy, times, f"open with {NEW_TAGS} new tags") as client:
            visit(client, tidy_and_export)
    return times


def untimed_routes(times: Times) -> set[str]:
    routes = create_app(None).url_map
    requests = (label.split()[:2] for label in times if "/" in label)
    timed = {routes.bind("").match(path, method)[0] for method, path in requests}
    return {route.endpoint for route in routes.iter_rules()} - timed


@click.command(help=__doc__)
@click.argument("work", type=FOLDER, required=False)
@click.option("--photos", default=100_000, show_default=True, help="Of the synthetic library.")
@click.option("--seed", default=0, show_default=True, help="Of the synthetic library.")
@click.option("--beside", type=FOLDER, help="Another checkout of retag, to be timed too.")
def main(work: Path | None, photos: int, seed: int, beside: Path | None) -> None:
    with TemporaryDirectory() as scratch:
        if not work:
            work = Path(scratch, "work")
            retag("run", *large_library(Path(scratch, "source"), photos, seed), "--work", work)
        times, others = time_routes(HERE, work), time_routes(beside, work) if beside else {}
    print(f"{'Seconds':40}{'clock':>8}{'longest':>8}{'processor':>10}{'beside':>8}{'ratio':>7}")
    for label, taken in sorted(times.items()):
        (clock, processor), longest = np.median(taken, 0), np.max(taken, 0)[0]
        row = f"{label:40}{clock:8.2f}{longest:8.2f}{processor:10.2f}"
        if label in others and (other := np.median(others[label], 0)[1]) >= LEAST_COMPARED:
            row += f"{other:8.2f}{processor / other:7.2f}"
        print(row)
    if untimed := untimed_routes(times):
        sys.exit(f"These routes were not timed: {', '.join(sorted(untimed))}")


if __name__ == "__main__":
    main()
