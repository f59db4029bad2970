import re
import shlex

import click
import pytest

from retag.commands import cli
from tests.helpers import REPOSITORY, SAMPLE
from tests.manual import Terminal, differences, steps

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")])
PATHS = sorted(REPOSITORY.glob("docs/start-*.md"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


SHOWN = """\
In 320 photos, retag found 1,047 tags to add.
  To add: holiday (132), clouds (131) and 10 more
| fence    | 0.852 |
| this run | 0.661 | alpha 0.5 |
1.00  swap  photos/scene226.jpg  bricks
"""


@pytest.mark.parametrize(
    ("old", "new", "is_noticed"),
    [
        ("1,047", "1,051", False),
        ("holiday (132), clouds (131)", "clouds (147), rain (119)", False),
        ("0.852", "0.772", False),
        ("0.661 | alpha 0.5 ", "0.653 | alpha 0.125 ", False),
        ("scene226.jpg  bricks", "scene004.jpg  pebbles", False),
        ("1,047", "747", True),
        ("(132)", "(32)", True),
        ("0.661", "0.581", True),
        ("fence", "grass", True),
        ("tags to add", "tags to remove", True),
        ("| fence    | 0.852 |\n", "", True),
        ("bricks\n", "bricks\nWarning: one more line\n", True),
    ],
)
def test_a_page_may_differ_from_the_output_only_as_processors_do(old, new, is_noticed):
    assert bool(differences(SHOWN, SHOWN.replace(old, new))) == is_noticed


@pytest.mark.real_model
@pytest.mark.parametrize("page", PATHS, ids=lambda page: page.name)
def test_each_readers_path_prints_what_the_manual_shows(page, tmp_path, monkeypatch):
    monkeypatch.delenv("RETAG_BACKBONE")
    terminal = Terminal(tmp_path)
    assert len(steps(page)) >= 3
    for command, shown in steps(page):
        printed = terminal.type(command)
        assert differences(shown, printed) == [], f"$ {command}\n{printed}"


def test_the_examples_of_the_commands_run_as_they_are_written(tmp_path):
    terminal, manual = Terminal(tmp_path), (REPOSITORY / "docs/commands.md").read_text()
    commands = re.findall(r"^retag .* work/try\b[^#\n]*", manual, re.MULTILINE)
    assert len(commands) >= 3
    for command in commands:
        assert terminal.type(command)


def test_the_python_example_runs_as_it_is_written(tmp_path, monkeypatch, capsys):
    [example] = re.findall(
        r"```python\n(.*?)```", (REPOSITORY / "docs/commands.md").read_text(), re.S
    )
    (tmp_path / "sample_data").symlink_to(SAMPLE)
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    ranked, f = capsys.readouterr().out.splitlines()
    assert ranked.count("Ranked(photo='photos/scene") == 3
    assert 0.5 < float(f) < 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_line_names_a_real_command_and_its_options(page):
    for line in re.findall(r"^(?:\$ )?retag (\S+ +-.*|\S+ .* --.*)", code_of(page), re.MULTILINE):
        name, *arguments = shlex.split(line, comments=True)
        command = cli.get_command(None, name)
        assert command, line
        command.make_parser(click.Context(command)).parse_args(arguments)


def code_of(page):
    blocks = re.findall(r"```(?:sh|console)\n(.*?)```", page.read_text(), re.DOTALL)
    return "".join(blocks).replace("\\\n", "")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_command_is_in_the_manual():
    manual = (REPOSITORY / "docs/commands.md").read_text()
    assert [name for name in cli.list_commands(None) if f"`{name}" not in manual] == []


def test_the_architecture_names_every_folder():
    manual = (REPOSITORY / "docs/architecture.md").read_text()
    folders = [path.parent.name for path in REPOSITORY.glob("retag/*/__init__.py")]
    assert [name for name in folders if f"`{name}`" not in manual] == []
