"""How long the review page waits for its server, beside a `retag run` on the same answers.

The collection is synthetic, and its features are named as the default backbone's, so that words
are read by the real model. Requests go over HTTP to `retag review`. Fetching and drawing the
pictures is not in these times.
"""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import click
import numpy as np

from benchmarks.synthetic import collection
from benchmarks.timing import retag

BACKBONE, WIDTH = "google/siglip2-base-patch16-224", 768
ROUNDS = 20


class Client:
    def __init__(self, address: str) -> None:
        self.address, self.seconds = address, defaultdict(list)

    def ask(self, what: str, path: str, body: object = None, **query: str) -> dict:
        data = json.dumps(body).encode() if body else None
        url = f"{self.address}api/{path}?{urlencode(query)}"
        start = time.perf_counter()
        with urlopen(Request(url, data, {"Content-Type": "application/json"})) as response:
            reply = json.load(response)
        self.seconds[what].append(time.perf_counter() - start)
        return reply


def review(client: Client) -> None:
    client.ask("list the tags", "tags")
    chosen = client.ask("first round", "round")
    for number in range(ROUNDS):
        answers = [[item["photo"], at < 7, None] for at, item in enumerate(chosen["items"])]
        body = {"tag": chosen["summary"]["name"], "manner": "seen", "answers": answers}
        start = time.perf_counter()
        client.ask("save and learn a round", "answers", body)
        chosen = client.ask("choose the next round", "round")
        client.seconds["both"].append(time.perf_counter() - start)
        words = f"a bicycle in the rain, {os.getpid()} {number}"  # which no cache has
        client.ask("later search" if number else "first search", "search", words=words)
        client.ask("more like this", "search", like=answers[0][0])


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
        command = [sys.executable, "-m", "retag", "review", "--work", work, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                review(client := Client(server.stdout.readline().strip()))
            finally:
                server.terminate()
        run = retag("run", "--work", work).seconds
    print(f"{photos:,} photos, {tags} tags. `retag run` learns the answers in {run:.1f} s")
    for what, seconds in client.seconds.items():
        median = np.median(seconds)
        print(f"{what:24} {median:.3f} s = {median / run:.3f} runs; longest {max(seconds):.3f} s")


if __name__ == "__main__":
    main()
