"""How long the review page waits for its server, beside a `retag run` on the same answers.

The collection is synthetic, and its features are named as the default backbone's, so that words
are read by the real model. Requests go over HTTP to `retag review`. Fetching and drawing the
pictures is not in these times. The page is then opened again with 50 new tags that no run has seen.
Times are by the clock, and by the server's use of the processor, which other work disturbs less.
"""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import click
import numpy as np
import psutil

from benchmarks.synthetic import collection
from benchmarks.timing import retag
from retag.tags import lexicon

BACKBONE, WIDTH = "google/siglip2-base-patch16-224", 768
ROUNDS, NEW_TAGS = 20, 50
Times = defaultdict[str, list[np.ndarray]]
"""For each kind of request, the seconds of each by the clock and by the processor."""


class Client:
    def __init__(self, address: str, server: psutil.Process, seconds: Times) -> None:
        self.address, self.server, self.seconds = address, server, seconds

    def clocks(self) -> np.ndarray:
        return np.array([time.perf_counter(), sum(self.server.cpu_times()[:2])])

    def ask(self, what: str, path: str, body: object = None, **query: str) -> dict:
        data = json.dumps(body).encode() if body else None
        url = f"{self.address}api/{path}?{urlencode(query)}"
        start = self.clocks()
        with urlopen(Request(url, data, {"Content-Type": "application/json"})) as response:
            reply = json.load(response)
        self.seconds[what].append(self.clocks() - start)
        return reply


def review(client: Client) -> None:
    chosen = client.ask("first round", "round")
    for number in range(ROUNDS):
        answers = [[item["photo"], at < 7, None] for at, item in enumerate(chosen["items"])]
        body = {"tag": chosen["summary"]["name"], "manner": "seen", "answers": answers}
        start = client.clocks()
        client.ask("save and learn a round", "answers", body)
        chosen = client.ask("choose the next round", "round")
        client.seconds["both"].append(client.clocks() - start)
        words = f"a bicycle in the rain, {os.getpid()} {number}"  # which no cache has
        client.ask("later search" if number else "first search", "search", words=words)
        client.ask("more like this", "search", like=answers[0][0])


def go_through_suspects(client: Client) -> None:
    for _ in range(ROUNDS // 2):
        first = client.ask("list the suspects", "suspects", queue="unsure")["suspects"][0]
        said = [[first["given"] or first["offers"][0]["tag"], True]]
        body = {"photo": first["photo"], "answers": said, "offers": []}
        client.ask("save and learn a suspect", "suspects", body)


def make_new_tags(client: Client) -> None:
    for number, subject in enumerate(lexicon.subjects()[:NEW_TAGS]):
        answers = [[f"{4 * number + photo:07}.jpg", True, None] for photo in range(4)]
        body = {"tag": subject.name, "manner": "seen", "answers": answers}
        client.ask("first answer on a new tag", "answers", body)


@contextmanager
def serving(work: Path, seconds: Times, what: str) -> Iterator[Client]:
    """Starts `retag review`. `what` is the time until its first view has all that it shows."""
    command = [sys.executable, "-m", "retag", "review", "--work", work, "--port", "0"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            client = Client(server.stdout.readline().strip(), psutil.Process(server.pid), seconds)
            client.ask("list the tags", "tags")
            client.ask("list the suspects", "suspects")
            seconds[what].append(client.clocks() - [start, 0])
            yield client
        finally:
            server.terminate()


@click.command(help=__doc__)
@click.option("--photos", default=20_000, show_default=True)
@click.option("--tags", default=500, show_default=True)
def main(photos: int, tags: int) -> None:
    with TemporaryDirectory() as scratch:
        source, work = Path(scratch, "source"), Path(scratch, "work")
        inputs = collection(source, photos, tags, WIDTH)
        with np.load(source / "features.npz") as stored:
            arrays = dict(stored)
        np.savez(source / "features.npz", **arrays, backbone=BACKBONE)
        retag("run", *inputs, "--work", work)
        seconds_of: Times = defaultdict(list)
        with serving(work, seconds_of, "open") as client:
            review(client)
            go_through_suspects(client)
            make_new_tags(client)
        with serving(work, seconds_of, f"open with {NEW_TAGS} new tags") as client:
            review(client)
        used = sum(os.times()[2:4])
        run = np.array([retag("run", "--work", work).seconds, sum(os.times()[2:4]) - used])
    print(f"{photos:,} photos, {tags} tags, load {psutil.getloadavg()[1]:.1f}")
    for column, clock in enumerate(("the clock", "the processor")):
        print(f"By {clock}, `retag run` learns the answers in {run[column]:.1f} s")
        for what, both in seconds_of.items():
            median, longest = np.quantile([times[column] for times in both], [0.5, 1])
            print(f"{what:28} {median:.2f} s = {median / run[column]:.3f} runs; most {longest:.2f}")


if __name__ == "__main__":
    main()
