"""What a person sees: the summary, the help, tables and completion."""

import json
import os
import pty
import re
import subprocess
import sys
from collections import Counter

import pytest
from PIL import Image

from retag import __version__, api
from retag.commands import COMMANDS, cli
from retag.commands.summary import print_summary
from retag.types import Summary, TagDescription, TagSummary
from retag.workdir.history.verdicts import Verdict
from tests.helpers import REPOSITORY, plant, read_table, record_verdicts, write_rows


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    made = plant(tmp_path_factory.mktemp("source"), counts=False)
    rows = [line.split(",") for line in (made.source / "owner.csv").read_text().split()]
    write_rows(made.source / "owner.csv", [*rows, (made.names[0], "Rare"), (made.names[1], "rare")])
    return made


@pytest.fixture
def run(retag, planted, tmp_path):
    arguments = *planted.arguments, "--work", tmp_path / "work", "--min-uses", 5, "--no-classes"
    return lambda *options: retag("run", *arguments, *options)


def options_in(text):
    return set(re.findall(r"--[a-z][a-z0-9-]*", text.partition("Options:")[2]))


def test_the_summary_counts_what_the_table_holds(run, tmp_path):
    result = run()
    added = [row for row in read_table(tmp_path / "work") if row["action"] == "add"]
    sure = sum(float(row["confidence"]) >= 0.9 for row in added)
    assert f"In 240 photos, retag found {len(added)} tags to add" in result.stdout
    assert added and api.summary(tmp_path / "work").sure == sure
    commonest = max(Counter(row["tag"] for row in added).values())
    assert re.search(rf"To add: tag\d \({commonest}\)", result.stdout)
    assert "1 keyword is too rare to learn, or not among those to learn: Rare\n" in result.stdout
    assert result.stderr.splitlines()[-1].endswith(f"retag review --work {tmp_path}/work --open")


def test_only_verbose_speaks_of_files_and_measures(run):
    assert not re.search(r"\.h5|AUC", run().output)
    plain = run("--seed", 1).stderr
    assert "Learning 6 tags (--seed changed from 0 to 1)" in plain and ".h5" not in plain
    detailed = run("--seed", 2, "--verbose").stderr
    assert "solve: making scores.h5" in detailed and "AUC" in detailed


def test_an_answered_suggestion_is_no_longer_counted(run, retag, tmp_path):
    work = tmp_path / "work"
    run("--method", "tagvote", "--top", 1)
    before = api.summary(work)
    first, second = [row for row in read_table(work) if row["action"] == "add"][:2]
    answers = [Verdict(row["photo"], "", row["tag"], row is first) for row in (first, second)]
    record_verdicts(work, answers)
    after = api.summary(work)
    assert (after.added, after.answered, after.sure) == (before.added - 2, 1, None)
    assert "retag export" in run().stderr.splitlines()[-1]


def test_each_group_of_keywords_that_is_left_alone_has_a_sentence(run, tmp_path, capsys):
    run()
    kinds = {"dog": "subject", "Wien": "place", "50mm": "equipment", "Anna\x1b": "person"}
    tags = [TagSummary(tag, 9, 3 * (tag == "dog"), 0, 0.9, tag == "dog") for tag in kinds]
    described = [TagDescription(tag, kind, "", ()) for tag, kind in kinds.items()]
    print_summary(Summary(1, {"a.jpg": "cut off"}, tags, described, sure=2), tmp_path / "work")
    assert capsys.readouterr().out.splitlines()[:-1] == [
        "In 1 photo, retag found 3 tags to add and none to remove.",
        "  To add: dog (3)",
        "It is at least 90% sure of 2 of the additions; the rest wait for your review.",
        "Left alone:",
        "  1 keyword for places or events is suggested only by time and position: Wien",
        "  2 keywords for people or equipment are never suggested: 50mm, Anna ",
        "1 photo could not be read: a.jpg",
    ]


def test_boxes_are_counted_as_boxes(retag, tmp_path):
    Image.effect_noise((200, 100), 60).save(tmp_path / "a.png")
    boxes = [
        {"id": n, "image_id": 0, "category_id": 0, "bbox": [99 * n, 0, 90, 90]} for n in (0, 1)
    ]
    coco = {"images": [{"id": 0, "file_name": "a.png"}], "categories": [{"id": 0, "name": "sand"}]}
    (tmp_path / "coco.json").write_text(json.dumps(coco | {"annotations": boxes}))
    options = "--tags", tmp_path / "coco.json", "--boxes", "--jobs", 1, "--work", tmp_path / "work"
    assert retag("run", tmp_path, *options).stdout.startswith("In 2 boxes, ")
    assert "<dt>boxes</dt><dd>2</dd>" in api.report(tmp_path / "work").read_text()


def test_every_run_without_keywords_ends_with_the_option_that_reads_labels(
    retag, planted, tmp_path
):
    for _ in range(2):
        result = retag("run", *planted.arguments[:3], "--work", tmp_path / "work")
        assert f"add --tags {planted.source / 'owner.csv'}" in result.stdout
        assert result.stderr.endswith("Next, run again with that option.\n")


def test_the_help_puts_an_owners_commands_before_the_stages(retag):
    listed = re.findall(r"^  ([a-z][a-z-]+)  ", retag("--help").stdout, re.MULTILINE)
    assert listed == list(COMMANDS)
    assert (listed[:3], listed[-1]) == (["run", "review", "export"], "decide")


def test_the_help_of_run_is_short_and_one_flag_shows_the_rest(retag):
    brief, full = (retag("run", flag).stdout for flag in ("--help", "--help-all"))
    assert len(options_in(brief)) <= 20 and "NTTSVSV" not in brief
    for parameter in cli.get_command(None, "run").params:
        assert parameter.name == "source" or parameter.opts[-1] in options_in(full)


def test_the_work_folder_can_come_from_the_environment(retag, run, tmp_path, monkeypatch):
    run()
    monkeypatch.setenv("RETAG_WORK", str(tmp_path / "work"))
    assert retag("run").stderr.endswith(": retag review --open\n")
    assert "not a work folder" in retag("tags", "--work", tmp_path / "other", status=1).stderr


@pytest.mark.parametrize(
    ("command", "headings"),
    [(["tags"], "tag kind uses"), (["rank", "tag1"], "photo score"), (["status"], "stage file")],
)
def test_a_table_has_headings_on_a_terminal_only(retag, run, tmp_path, command, headings):
    run()
    arguments = [*command, "--work", tmp_path / "work"]
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, "-m", "retag", *arguments], stdout=terminal, check=True)
    first, *shown = os.read(screen, 4096).decode().splitlines()
    os.close(screen), os.close(terminal)
    assert " ".join(first.split()).startswith(headings)
    piped = retag(*arguments).stdout.splitlines()
    assert [line.split() for line in shown] == [line.split() for line in piped]


def test_bash_completes_commands_options_and_tags(run, tmp_path):
    run()
    program = tmp_path / "retag"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m retag "$@"\n')
    program.chmod(0o755)
    script = """eval "$(retag completion bash)"
        try() { COMP_WORDS=(retag "$@") COMP_CWORD=$# COMPREPLY=(); _retag_completion retag
                echo "${COMPREPLY[@]}"; }
        try sus; try run --subv; try rank TAG3"""
    settings = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "RETAG_WORK": str(tmp_path / "work")}
    printed = subprocess.check_output(["bash", "-c", script], env=os.environ | settings, text=True)
    assert printed.splitlines() == ["suspects", "--subvocab-size", "tag3"]


def test_the_version_is_the_changelogs_newest(retag):
    assert retag("--version").stdout == f"retag {__version__}\n"
    newest = re.search(r"^## (\S+)", (REPOSITORY / "CHANGELOG.md").read_text(), re.MULTILINE)[1]
    assert __version__.startswith(newest)
