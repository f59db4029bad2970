"""`retag download`, from a server of the test's own on loopback."""

import io
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from zipfile import ZipFile

import numpy as np
import pytest

from retag.research.download import ARCHIVES

PHOTO = np.random.default_rng(0).bytes(50_000)
LARGE = ARCHIVES["mirflickr"]


def zipped(files):
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, name = self.server, self.path.lstrip("/")
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) * server.resumes
        server.asked.append((name, start))
        if name not in server.files:
            return self.send_error(404)
        if not (rest := server.files[name][start:]):
            return self.send_error(416)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(rest)))
        self.end_headers()
        return self.wfile.write(rest[: server.breaks_at])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.resumes, server.breaks_at = [], True, None
        server.files = {
            LARGE: zipped({"mirflickr/im1.jpg": PHOTO, "mirflickr/meta/tags/tags1.txt": "sky"}),
            ARCHIVES["annotations"]: zipped({"sky.txt": "1\r\n", "README.txt": ""}),
        }
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def download(retag, server, tmp_path):
    url = f"http://127.0.0.1:{server.server_port}/"
    return lambda **status: retag("download", tmp_path, "--url", url, **status)


def assert_complete(folder):
    assert sorted(path.name for path in folder.iterdir()) == ["annotations", "mirflickr"]
    assert (folder / "mirflickr/im1.jpg").read_bytes() == PHOTO
    assert (folder / "annotations/sky.txt").read_bytes() == b"1\r\n"


def test_both_archives_are_unpacked_once(download, server, tmp_path):
    download()
    download()
    assert_complete(tmp_path)
    assert len(server.asked) == 2


@pytest.mark.parametrize(("resumes", "start"), [(True, 20_000), (False, 0)])
def test_a_broken_download_goes_on(download, server, tmp_path, resumes, start):
    server.resumes, server.breaks_at = resumes, 20_000
    assert "Run this again to go on" in download(status=1).stderr
    assert not (tmp_path / "mirflickr").exists()
    server.breaks_at = None
    download()
    assert server.asked[2:] == [(LARGE, start)]
    assert_complete(tmp_path)


def test_an_archive_that_had_come_whole_is_only_unpacked(download, server, tmp_path):
    (tmp_path / f"{LARGE}.part").write_bytes(server.files[LARGE])
    download()
    assert server.asked[1:] == [(LARGE, len(server.files[LARGE]))]
    assert_complete(tmp_path)


def test_a_damaged_archive_is_fetched_afresh(download, server, tmp_path):
    (tmp_path / f"{LARGE}.part").write_bytes(server.files[LARGE][:999] + bytes(99))
    assert "came damaged" in download(status=1).stderr
    download()
    assert_complete(tmp_path)


def test_a_wrong_address_is_named(retag, download, server, tmp_path):
    del server.files[LARGE]
    assert f"{LARGE}: HTTP Error 404" in download(status=1).stderr
    assert "cannot fetch" in retag("download", tmp_path, "--url", "no address", status=1).stderr
