"""Real processes, really killed."""

import os
import random
import re
import resource
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import psutil
import pytest

from retag.system import processes
from retag.workdir.folder import locked
from retag.workdir.plan import STAGES
from tests.helpers import copy_scenes, finish, plant, read_scores, read_table, start, wait_until

PAPER = ("--preset", "paper", "--min-uses", 3, "--words", 60, "--subvocab-size", 20, "--jobs", 2)


def group_members(process):
    def is_member(other):
        try:
            return os.getpgid(other.pid) == process.pid and other.status() != psutil.STATUS_ZOMBIE
        except (OSError, psutil.Error):
            return False

    return list(filter(is_member, psutil.process_iter()))


def kill(process):
    """Kill the parent alone: its workers must end by themselves."""
    process.kill()
    process.communicate()
    wait_until(lambda: not group_members(process))


def test_killed_in_every_stage_then_resumed(retag, tmp_path):
    arguments = *copy_scenes(tmp_path / "source", 40), *PAPER, "--partition", 3
    retag("run", *arguments, "--work", tmp_path / "calm")
    work, dice = tmp_path / "work", random.Random(0)
    for name in STAGES:
        (work / f"{name}.h5").unlink(missing_ok=True)  # in case the last run got this far
        process = start("run", *arguments, "--work", work, "--verbose")
        assert any(f"making {name}.h5" in line for line in process.stderr)
        time.sleep(dice.uniform(0, 0.6 if name in ("features", "graphs", "scores") else 0.1))
        kill(process)
    retag("run", "--work", work)
    np.testing.assert_array_equal(read_scores(work)[2], read_scores(tmp_path / "calm")[2])
    assert read_table(work) == read_table(tmp_path / "calm")
    assert {path.name for path in work.iterdir()} == {path.name for path in tmp_path.glob("calm/*")}


@pytest.mark.parametrize("artifact", ["features", "subvocab", "graphs", "scores"])
def test_finished_chunks_are_not_redone(retag, tmp_path, artifact):
    if artifact == "features":
        arguments = *copy_scenes(tmp_path / "source", 130), *PAPER
    else:
        arguments = *plant(tmp_path / "source", 2000, 50).arguments, *PAPER, "--partition", 50
    work = tmp_path / "work"
    process = start("run", *arguments, "--work", work)
    wait_until(lambda: any(work.glob(f"chunks/{artifact}/*/*.h5")))
    kill(process)
    finished = len(list(work.glob(f"chunks/{artifact}/*/*.h5")))
    [done] = re.findall(r"(\d+) of .* already done", retag("run", "--work", work).stderr)
    assert int(done) == (min(64 * finished, 130) if artifact == "features" else finished)


@pytest.mark.parametrize("delay", [0, 0.02, 0.3])
def test_ctrl_c_leaves_no_process_and_no_traceback(tmp_path, delay):
    work = tmp_path / "work"
    arguments = *copy_scenes(tmp_path / "source", 320), *PAPER, "--work", work
    # A shell's background jobs inherit an ignored SIGINT, and so would the command.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = start("run", *arguments, preexec_fn=heed)
    wait_until(lambda: len(group_members(process)) > 3)  # its workers are just starting
    time.sleep(delay)
    os.killpg(process.pid, signal.SIGINT)
    status, messages = finish(process)
    assert (status, messages.split()[-1]) == (1, "Aborted!")
    assert not (work / "features.h5").exists()
    wait_until(lambda: not group_members(process))


def test_ctrl_c_waits_for_the_pool_whichever_thread_takes_it():
    handler, steps = signal.signal(signal.SIGINT, signal.default_int_handler), []
    with ThreadPoolExecutor(1) as other:
        other.submit(int).result()  # the thread starts before the signal is blocked
        with pytest.raises(KeyboardInterrupt), processes._interrupts_held():
            other.submit(signal.raise_signal, signal.SIGINT).result()
            steps.append("started")
    signal.signal(signal.SIGINT, handler)
    assert steps == ["started"]


def test_a_decoder_that_crashes_costs_only_its_photo(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, PIL.Image\n"
        "real = PIL.Image.open\n"
        "PIL.Image.open = lambda f, *a, **k: os.abort() if '003' in str(f) else real(f, *a, **k)\n"
    )
    arguments, faulty = copy_scenes(tmp_path / "source", 20), {"PYTHONPATH": str(tmp_path)}
    process = start("run", *arguments, *PAPER, "--work", tmp_path / "work", env=os.environ | faulty)
    status, messages = finish(process)
    assert status == 0
    assert "Skipped photos/scene003.jpg: it crashed the decoder" in messages
    assert len(read_scores(tmp_path / "work")[0]) == 19


@pytest.mark.parametrize("room", [100, 20_000, 100_000, 500_000])
def test_a_full_disk(retag, tmp_path, room):
    """A cap on the size of a file fails a write just as a full disk does."""
    arguments, work = (*plant(tmp_path / "source", 1200).arguments, *PAPER), tmp_path / "work"
    retag("run", *arguments, "--work", tmp_path / "calm")

    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    status, messages = finish(start("run", *arguments, "--work", work, preexec_fn=cap))
    assert status == 1
    assert "free some room" in messages.splitlines()[-1]
    assert not list(work.rglob("*.partial"))
    assert "damaged" not in retag("run", *arguments, "--work", work).stderr
    assert read_table(work) == read_table(tmp_path / "calm")


def test_a_read_only_folder_can_be_read_but_not_run(sample_work):
    is_root = os.geteuid() == 0
    if is_root and not shutil.which("setpriv"):
        pytest.skip("root may write anywhere")
    plain_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * is_root
    sample_work.chmod(0o555)
    status, messages = finish(start("run", "--work", sample_work, "--seed", 1, before=plain_user))
    assert status == 1
    assert messages.endswith("Permission denied\n")
    assert finish(start("rank", "grass", "--work", sample_work, before=plain_user)) == (0, "")
    sample_work.chmod(0o755)


def test_a_second_run_on_one_folder_is_refused(sample_work):
    settings = (sample_work / "retag.json").read_bytes()
    with locked(sample_work):
        status, messages = finish(start("run", "--work", sample_work, "--seed", 1))
    assert status == 1
    assert "another retag is working" in messages
    assert (sample_work / "retag.json").read_bytes() == settings
