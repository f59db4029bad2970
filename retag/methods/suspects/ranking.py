"""Rank the likeliest label errors, given the probability that each tag is true of each picture."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from retag.system.blocks import Matrix, blocks

MAX_RIVALS = 3
LIKELY = 0.5
"""Among several labels, a wrong and a missing one make a swap only if both are this likely."""
OUTLIER_ODDS = 2 / 3
"""An outlier has these odds against the best class, so that class is too unsure to suggest."""
MAX_OVERLAP = 0.1
"""Tags that share more than this part of the rarer one's pictures do not replace each other."""
_BLOCK_CELLS = 2**22
Kind = Literal["missing", "wrong", "swap", "outlier"]


class Rival(NamedTuple):
    tag: int
    probability: float
    """That this tag is true of the picture."""


class Finding(NamedTuple):
    row: int
    kind: Kind
    tag: int
    """The column of the tag that is missing, or of the given tag that is in doubt."""
    probability: float
    """That this is an error."""
    rivals: tuple[Rival, ...] = ()
    """For a swap, what the tag should be, the likeliest first. For an outlier or a missing class,
    the runners-up."""


class Ranking(NamedTuple):
    findings: list[Finding]
    """The likeliest first."""
    expected_errors: float
    """The sum of all probabilities of error, also the small ones. A swap counts once."""


def rank_errors(
    probabilities: Matrix,
    given: sparse.csr_array,
    *,
    min_probability: float,
    one_each: bool = False,
    answered: sparse.csr_array | None = None,
    tags: np.ndarray | None = None,
    rows: np.ndarray | None = None,
    top: int | None = None,
) -> Ranking:
    """Return the errors that have at least `min_probability`. Works in blocks of rows.

    `probabilities`, `given` and `answered` are pictures × tags. `given` is nonzero where the
    picture has the tag now, and `answered` where a person has confirmed or rejected it, which ends
    all doubt. `tags` and `rows` are boolean masks of what may be doubted or proposed. With
    `one_each`, a picture has at most one true class, and what its probabilities lack of one is the
    probability that it is an outlier. With `top`, errors that are not among so many likeliest may
    be left out, except swaps.
    """
    count, width = given.shape
    given = sparse.csr_array(given != 0)
    together = None if one_each else sparse.csr_array(given.T @ given.astype(np.int32))
    rows = np.ones(count, bool) if rows is None else rows
    findings: list[Finding] = []
    expected = 0.0
    for block in blocks(count if width else 0, _BLOCK_CELLS // max(width, 1) + 1):
        at = block.start + np.flatnonzero(rows[block])
        has = given[at].toarray()
        settled = np.zeros_like(has) if answered is None else answered[at].toarray() != 0
        true = np.where(settled, has, probabilities[block][rows[block]]).astype(float)
        is_open = ~settled & (True if tags is None else tags)
        if together is None:
            found, errors = _one_class(true, has, is_open, settled, min_probability)
        else:
            doubt = np.where(has, 1 - true, true) * is_open
            found, errors = _several_tags(doubt, has, together, min_probability, top)
        for row, kind, tag, probability, rivals in found:
            findings.append(Finding(int(at[row]), kind, tag, float(probability), rivals))
        expected += errors
    findings.sort(key=lambda finding: (-finding.probability, finding.row, finding.tag))
    return Ranking(findings, expected)


def confused_pairs(findings: Sequence[Finding]) -> list[tuple[int, int, float]]:
    """Return each pair of tags with the expected number of swaps between them, the most first."""
    expected: defaultdict[tuple[int, int], float] = defaultdict(float)
    for finding in findings:
        for rival in finding.rivals if finding.kind == "swap" else ():
            pair = min(finding.tag, rival.tag), max(finding.tag, rival.tag)
            expected[pair] += min(rival.probability, finding.probability)
    return sorted(((*pair, swaps) for pair, swaps in expected.items()), key=lambda pair: -pair[2])


def _one_class(
    true: np.ndarray, has: np.ndarray, is_open: np.ndarray, settled: np.ndarray, least: float
) -> tuple[list[Finding], float]:
    """Return the findings where a picture has one class, and the expected number of errors."""
    confirmed, is_labelled = has & settled, has.any(1)
    true = np.where(confirmed.any(1, keepdims=True), confirmed, true + 1e-9 * ~settled)
    doubt, offered = (1 - true) * (has & is_open), true * (~has & is_open)
    findings = []
    for row, tag in np.argwhere((doubt >= least) & (doubt > 0)).tolist():
        rivals = _likeliest(offered[row], least)
        is_outlier = 1 - true[row].sum() > OUTLIER_ODDS * offered[row].max()
        kind: Kind = "outlier" if is_outlier else "swap" if rivals else "wrong"
        findings.append(Finding(row, kind, tag, doubt[row, tag], rivals))
    for row in np.flatnonzero(~is_labelled).tolist():
        if (rivals := _likeliest(offered[row], least)) and rivals[0].probability >= least:
            findings.append(Finding(row, "missing", *rivals[0], rivals[1:]))
    return findings, float(doubt.sum() + offered[~is_labelled].sum())


def _several_tags(
    doubt: np.ndarray, has: np.ndarray, together: sparse.csr_array, least: float, top: int | None
) -> tuple[list[Finding], float]:
    """Return the findings where a picture may have several tags, and the expected number of errors.

    `doubt` is each cell's probability of error. Every cell is in at most one finding.
    """
    expected, alone = float(doubt.sum()), doubt.copy()
    findings = []
    for swap in _swaps(doubt, has, together, least):
        cells = swap.row, [swap.tag, swap.rivals[0].tag]
        expected -= doubt[cells].min()
        alone[cells] = 0
        if swap.probability >= least:
            findings.append(swap)
    if top and top < alone.size:
        least = max(least, np.partition(alone, -top, axis=None)[-top])
    for row, tag in np.argwhere((alone >= least) & (alone > 0)).tolist():
        findings.append(Finding(row, "wrong" if has[row, tag] else "missing", tag, doubt[row, tag]))
    return findings, float(expected)


def _swaps(
    doubt: np.ndarray, has: np.ndarray, together: sparse.csr_array, least: float
) -> Iterator[Finding]:
    """Pair each likely wrong tag, the surest first, with a likely missing one that excludes it."""
    likely, uses = doubt >= LIKELY, together.diagonal()
    for row in np.flatnonzero((likely & has).any(1) & (likely & ~has).any(1)).tolist():
        offered, wrong = doubt[row] * ~has[row], np.flatnonzero(likely[row] & has[row])
        for tag in wrong[np.argsort(-doubt[row, wrong], kind="stable")].tolist():
            excludes = together[[tag]].toarray()[0] <= MAX_OVERLAP * np.minimum(uses, uses[tag])
            rivals = _likeliest(offered * excludes, least)
            if rivals and rivals[0].probability >= LIKELY:
                offered[rivals[0].tag] = 0
                yield Finding(row, "swap", tag, max(doubt[row, tag], rivals[0].probability), rivals)


def _likeliest(offered: np.ndarray, least: float) -> tuple[Rival, ...]:
    """Return the best of a picture's candidates, and the next few that have a probability of
    `least`.
    """
    tags = np.argsort(-offered, kind="stable")[:MAX_RIVALS].tolist()
    rivals = [Rival(tag, float(offered[tag])) for tag in tags if offered[tag] > 0]
    return (*rivals[:1], *(rival for rival in rivals[1:] if rival.probability >= least))
