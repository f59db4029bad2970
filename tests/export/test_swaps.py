"""Whatever is chosen for export, no swap goes by half."""

from itertools import product

import pytest

from retag.export.swaps import Cooccurrence, one_class, several_labels
from retag.keywords import Keyword
from retag.pipeline.table import TagRow

CHOICES = {
    "reviewed": lambda row: row.reviewed,
    "sure": lambda row: row.reviewed or (row.action == "add" and row.confidence >= 0.9),
    "all": lambda row: True,
}
TOGETHER = Cooccurrence([[Keyword("cat"), Keyword("grass")], [Keyword("dog"), Keyword("grass")]])


def row(action, label, confidence=None):
    """With no confidence, the owner has answered."""
    return TagRow("a.jpg", Keyword(label), 0, 0.5, action, confidence, confidence is None)


@pytest.mark.parametrize(
    ("rows", "choice", "label"),
    [
        ([row("remove", "cat", 0.95), row("add", "dog", 0.95)], "reviewed", "cat"),
        ([row("remove", "cat", 0.95), row("add", "dog", 0.95)], "sure", "cat"),
        ([row("remove", "cat", 0.95), row("add", "dog", 0.6)], "sure", "cat"),
        ([row("remove", "cat", 0.9), row("add", "fox", 0.5), row("add", "dog", 0.6)], "all", "dog"),
        ([row("remove", "cat", 0.95)], "all", "cat"),
        ([row("keep", "cat"), row("add", "dog", 0.95)], "all", "cat"),
        ([row("keep", "cat", 0), row("add", "dog")], "reviewed", "dog"),
        ([row("remove", "cat"), row("add", "dog", 0.99)], "sure", "cat"),
        ([row("remove", "cat"), row("add", "dog", 0.6)], "all", "dog"),
        ([row("keep", "cat", 0)._replace(score=0.4), row("add", "dog", 0.6)], "all", "dog"),
        ([row("remove", "cat")], "all", "cat"),
        ([row("add", "fox", 0.91), row("add", "dog", 0.95)], "sure", "dog"),
    ],
)
def test_a_photo_that_takes_one_class_comes_out_with_one(rows, choice, label):
    correction = one_class(rows, CHOICES[choice])
    given = [row.keyword.text for row in rows if row.action != "add"]
    assert [*correction.remaining(given), *correction.added] == [label]


@pytest.mark.parametrize(("removal", "addition"), list(product([0.7, 0.95], repeat=2)))
def test_among_several_labels_a_swap_waits_whole_until_removals_are_chosen(removal, addition):
    rows = [row("remove", "cat", removal), row("add", "grass", 0.99), row("add", "dog", addition)]
    swap = {"cat": "dog"}
    assert several_labels(rows, CHOICES["sure"], TOGETHER)[:2] == ({}, ["grass"])
    assert several_labels(rows, CHOICES["all"], TOGETHER)[:2] == (swap, ["grass"])
    assert several_labels(rows, CHOICES["reviewed"], TOGETHER)[:2] == ({}, [])


def test_among_several_labels_an_answer_counts_for_itself():
    rows = [row("remove", "cat", 0.7), row("add", "dog")]
    assert several_labels(rows, CHOICES["reviewed"], TOGETHER)[:2] == ({}, ["dog"])
    rows = [row("remove", "cat"), row("add", "dog", 0.7)]
    assert several_labels(rows, CHOICES["sure"], TOGETHER)[:2] == ({"cat": None}, [])
