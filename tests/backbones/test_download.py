"""A model's download, from a hub of the test's own that is busy at first."""

import os
import subprocess
import sys
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from retag.backbones.model_files import PINNED, SIGLIP2


@pytest.mark.parametrize("retry", [True, False])
def test_a_busy_hub_is_asked_again(tmp_path, retry):
    statuses = iter([503])

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(next(statuses, 200))
            self.send_header("X-Repo-Commit", PINNED[SIGLIP2])
            self.send_header("ETag", sha1(self.path.encode()).hexdigest())
            self.send_header("Content-Length", "2")
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"{}")

    fetch = f"from retag.backbones.model_files import *; ModelFiles(SIGLIP2).fetch({retry})"
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "127.0.0.1"}
        hub |= {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "0"}
        done = subprocess.run([sys.executable, "-c", fetch], env=os.environ | hub, check=False)
        server.shutdown()
    assert (done.returncode == 0) == any(tmp_path.rglob("model.safetensors")) == retry
