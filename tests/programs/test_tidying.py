"""What the real darktable and digiKam show of tidied keywords. `make programs` runs these."""

import pytest

from tests.programs.darktable import Darktable
from tests.programs.digikam import Digikam
from tests.programs.test_round_trip import HERON, SEA, desktop, run, with_programs

__all__ = ["desktop", "run"]  # fixtures

TYPO, MOVED = "Birds|herron", "Nature|Water|sea"


@pytest.fixture
def program(request, desktop):
    made = request.param(desktop)
    with made.opened():
        for name, path in {"a1.jpg": HERON, "a2.jpg": TYPO, "b1.jpg": SEA}.items():
            made.tag(name, path)
    return made


@with_programs(Darktable, Digikam)
def test_the_program_shows_a_merged_and_a_moved_keyword_and_then_the_old_ones(
    retag, run, program, tmp_path
):
    work = tmp_path / "work"

    def shown_after(*commands):
        for command in commands:
            retag("tidy", *command, "--work", work)
        retag("export", "--work", work, "--xmp", "--changes", "reviewed")
        with program.opened():
            program.reread()
        shown = (program.keywords(name) for name in ("a1.jpg", "a2.jpg", "b1.jpg"))
        return [paths - {"Nature|Water"} for paths in shown]  # digiKam gives a photo the parent too

    run(work, "--catalog", program.catalog)
    tidied = shown_after(["merge", "herron", "heron"], ["move", "Water", "Nature"])
    assert tidied == [{HERON}, {HERON}, {MOVED}]
    run(work)
    assert shown_after(["--undo"], ["--undo"]) == [{HERON}, {TYPO}, {SEA}]
