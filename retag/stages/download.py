"""The benchmark's download, with a progress bar."""

from pathlib import Path

from retag.files.sources.download import ARCHIVES, fetch, unpack
from retag.stages.progress import progress


def download(folder: Path, address: str) -> None:
    """Make `folder`/annotations and `folder`/mirflickr, but for those that are there already."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, archive in ARCHIVES.items():
        if (folder / name).is_dir():
            continue
        part = folder / f"{archive}.part"
        with progress(archive, 0, "MB") as bar:
            for have, size in fetch(f"{address.rstrip('/')}/{archive}", part):
                bar.total = size and size // 10**6
                bar.update(have // 10**6 - bar.n)
        unpack(part, folder / name)
