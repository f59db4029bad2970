"""The review page: a server on loopback, and the files under `static` that it serves."""
