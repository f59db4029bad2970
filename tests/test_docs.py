import re

import pytest

from retag.commands import cli
from tests.helpers import REPOSITORY, SAMPLE

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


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
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_command_is_in_the_manual():
    manual = (REPOSITORY / "docs/commands.md").read_text()
    assert [name for name in cli.list_commands(None) if f"`{name}" not in manual] == []
