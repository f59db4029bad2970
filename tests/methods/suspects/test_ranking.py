import numpy as np
import pytest
from pytest import approx
from scipy import sparse

from retag.methods.suspects import ranking
from retag.methods.suspects.ranking import confused_pairs, rank_errors

CAT, DOG, FOX, GRASS = range(4)


def rank(probabilities, given, answered=None, min_probability=0.05, **options):
    return rank_errors(
        np.array(probabilities),
        sparse.csr_array(given),
        answered=answered and sparse.csr_array(answered),
        min_probability=min_probability,
        **options,
    )


def test_with_one_class_each_a_wrong_class_is_a_swap_or_an_outlier():
    probabilities = [[0.2, 0.6, 0.2], [0.99, 0, 0], [0.1, 0.02, 0.7], [0.1, 0.3, 0.01]]
    given = [[1, 0, 0], [1, 0, 0], [0, 0, 0], [1, 0, 0]]
    findings, expected = rank(probabilities, given, one_each=True)
    assert findings == [
        (3, "outlier", CAT, approx(0.9), ((DOG, approx(0.3)),)),
        (0, "swap", CAT, approx(0.8), ((DOG, approx(0.6)), (FOX, approx(0.2)))),
        (2, "missing", FOX, approx(0.7), ((CAT, approx(0.1)),)),
    ]
    assert expected == approx(0.8 + 0.01 + 0.82 + 0.9)
    assert confused_pairs(findings) == [(CAT, DOG, approx(0.6)), (CAT, FOX, approx(0.2))]


def test_answers_end_the_doubt():
    given, answered = [[1, 0, 0], [1, 0, 0], [1, 0, 1]], [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    findings, _ = rank([[0.25, 0.1, 0.65]] * 3, given, answered, one_each=True)
    assert findings == [
        (2, "wrong", CAT, 1, ()),
        (1, "swap", CAT, approx(0.75), ((FOX, approx(0.65)),)),
    ]


def test_among_several_tags_only_those_that_exclude_each_other_are_swapped():
    usual = [[1, 0, 0, 1], [0, 1, 0, 1]] * 3
    given = [[1, 0, 0, 0], [1, 0, 0, 0], *usual]
    findings, expected = rank([[0.2, 0.7, 0.1, 0.95], [0.4, 0, 0, 0.9], *usual], given)
    assert findings == [
        (0, "missing", GRASS, 0.95, ()),
        (1, "missing", GRASS, 0.9, ()),
        (0, "swap", CAT, 0.8, ((DOG, 0.7), (FOX, 0.1))),
        (1, "wrong", CAT, 0.6, ()),
        (0, "missing", FOX, 0.1, ()),
    ]
    assert expected == approx(0.95 + 0.9 + 0.8 + 0.6 + 0.1)


@pytest.mark.parametrize("block_cells", [20, 2**22])
def test_every_doubtful_cell_is_listed_once(monkeypatch, block_cells):
    monkeypatch.setattr(ranking, "_BLOCK_CELLS", block_cells)
    rng = np.random.default_rng(0)
    probabilities, given = rng.random((60, 9)), rng.random((60, 9)) < 0.12
    tags, rows = np.arange(9) > 0, np.arange(60) % 7 > 0
    findings, _ = rank(probabilities, given, min_probability=0.3, tags=tags, rows=rows)
    swapped_in = [(f.row, f.rivals[0].tag) for f in findings if f.kind == "swap"]
    wanted = [
        (row, tag)
        for row, tag in np.ndindex(60, 9)
        if rows[row] and tags[tag] and abs(given[row, tag] - probabilities[row, tag]) >= 0.3
    ]
    assert swapped_in and sorted([(f.row, f.tag) for f in findings] + swapped_in) == wanted
    assert all((f.kind == "missing") != given[f.row, f.tag] for f in findings)
    assert np.all(np.diff([finding.probability for finding in findings]) <= 0)
    few, _ = rank(probabilities, given, min_probability=0.3, tags=tags, rows=rows, top=2)
    assert few[:2] == findings[:2] and len(few) < len(findings)


def test_no_tags_give_no_findings():
    assert rank(np.zeros((3, 0)), np.zeros((3, 0))) == ([], 0)
