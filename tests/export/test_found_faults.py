"""Each fault that the random sequences have found, in its fewest steps."""

from itertools import count

import pytest

from retag import api
from tests import catalogs
from tests.export import owner
from tests.export.faults import cut_off


@pytest.fixture
def reread(small):
    """Has digiKam read the files, and returns its catalogue."""
    numbers = count()

    def write():
        files = {n: small.sidecar(n) if small.sidecar(n).exists() else None for n in small.given}
        items = [
            catalogs.Item(n, tuple(owner.entries(file or small.pictures / n, "lightroom")))
            for n, file in files.items()
        ]
        folder = small.work.parent / f"catalogue {next(numbers)}"
        return catalogs.write_digikam(folder, items, str(small.pictures))

    small.run(catalog=write())
    return write


def test_a_keyword_that_undo_gave_back_to_the_catalogue_stays_rejected(small, reread):
    small.answer("a/1.jpg", "sky", False)
    small.export()
    small.run(catalog=reread())
    api.undo_export(small.work)
    small.run(catalog=reread())
    assert small.answers() == {("a/1.jpg", "sky"): False}


def test_a_rejected_keyword_that_the_owner_gives_again_in_digikam_is_theirs(small, reread):
    small.answer("a/1.jpg", "sky", False)
    small.export()
    small.run(catalog=reread())
    owner.edit(small.sidecar("a/1.jpg"), "digiKam", add=["sky"])
    small.export()
    small.run(catalog=reread())
    small.export()
    assert not small.answers() and "sky" in small.held("a/1.jpg")


def test_a_keyword_that_is_given_again_after_an_export_was_cut_off_stays(small):
    small.answer("a/0.jpg", "sea", False)
    assert next(
        at for at in count() if cut_off(small.export, at) and small.sidecar("a/0.jpg").exists()
    )
    owner.edit(small.sidecar("a/0.jpg"), "digiKam", add=["sea"])
    small.export()
    assert "sea" in small.held("a/0.jpg") and not small.answers()


def test_a_run_that_is_cut_off_takes_no_retraction_for_a_deletion(small, reread):
    small.export()
    small.run(catalog=reread())
    api.retract(small.work)
    path = reread()
    for at in count():
        if not cut_off(lambda: small.run(catalog=path), at):
            break
    assert not small.answers()
