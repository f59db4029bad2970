import json
import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def unpack(tmp_path):
    """Gives the photos and the work folder that a release left. Its `write_` script tells more."""

    def unpacked(release):
        with tarfile.open(Path(__file__).with_name(f"{release}.tar.xz")) as archive:
            archive.extractall(tmp_path, filter="data")
        pictures, settings = tmp_path / "pictures", tmp_path / "work/retag.json"
        settings.write_text(settings.read_text().replace('"PICTURES"', json.dumps(str(pictures))))
        return pictures, tmp_path / "work"

    return unpacked
