"""Fetch and unpack MIRFlickr-25000. A broken download goes on from where it stopped."""

import shutil
import zlib
from collections.abc import Iterator
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen
from zipfile import BadZipFile, ZipFile

from retag.errors import RetagError
from retag.system.progress import progress

ARCHIVES = {"annotations": "mirflickr25k_annotations_v080.zip", "mirflickr": "mirflickr25k.zip"}
"""Each folder that is made, and the archive that fills it."""
TIMEOUT = 60


def fetch(url: str, part: Path) -> Iterator[tuple[int, int | None]]:
    """Complete the file `part`. Yields the bytes that it has, and its size if that is known."""
    have = part.stat().st_size if part.exists() else 0
    try:
        request = Request(url, headers={"Range": f"bytes={have}-"} if have else {})
        with urlopen(request, timeout=TIMEOUT) as response:
            if response.status != HTTPStatus.PARTIAL_CONTENT:
                have = 0  # the server sends it all
            length = response.headers["Content-Length"]
            size = have + int(length) if length else None
            with part.open("ab" if have else "wb") as file:
                while chunk := response.read1(2**20):
                    have += file.write(chunk)
                    yield have, size
        if size is not None and have < size:
            raise ConnectionError(f"it broke off at {have:,} of {size:,} bytes")
    except (HTTPError, ValueError) as error:
        is_whole = have and getattr(error, "code", 0) == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
        if not is_whole:
            raise RetagError(f"cannot fetch {url}: {error}") from None
    except (OSError, HTTPException) as error:
        raise RetagError(f"cannot fetch {url}: {error}. Run this again to go on") from None


def unpack(part: Path, target: Path) -> None:
    """Unpack an archive, checking its checksums. `target` appears whole or not at all."""
    draft = target.with_name(f".{target.name}.partial")
    try:
        with ZipFile(part) as archive:
            archive.extractall(draft)
        (draft / target.name if (draft / target.name).is_dir() else draft).rename(target)
    except (BadZipFile, zlib.error, EOFError) as error:
        part.unlink()
        raise RetagError(f"{part.stem} came damaged ({error}). Run this again to refetch") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    part.unlink()


def download(folder: Path, address: str) -> None:
    """Fetch and unpack `folder`/annotations and `folder`/mirflickr, unless they are there."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, archive in ARCHIVES.items():
        if (folder / name).is_dir():
            continue
        part = folder / f"{archive}.part"
        with progress(archive, 0, "MB") as bar:
            for have, size in fetch(f"{address.rstrip('/')}/{archive}", part):
                bar.total = (size or 0) // 10**6
                bar.update(have // 10**6 - bar.done)
        unpack(part, folder / name)
