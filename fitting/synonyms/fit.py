"""Fits the weights by which retag tells whether two keywords mean the same.

    python -m fitting.synonyms.fit WORK_ROOT [--write]

WORK_ROOT has a work folder for each library in verdicts.csv, made by `retag extract` with the
default model. fitting/libraries says where the libraries are from. The others are labelled data
sets, whose classes all differ: Clothing Co-Parsing (Yang, Luo, Lin), COCO 2017 (Lin et al.),
CUB-200-2011 (Wah et al.), Oxford 17 Flowers (Nilsback, Zisserman) and 100 Sports (Piosenka).

It prints how many of the merges and moves are right that `retag tidy` proposes for each library,
with weights that were fitted without that library. The verdicts in verdicts.csv and filings.csv are
model-labelled, from the names and their company, and from contact sheets where a name is ambiguous.
"""

import csv
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from fitting.kinds.regression import write_weights
from retag import api
from retag.tags import synonyms
from retag.tags.fitted import Measurements, fitted_weights
from retag.tags.kinds import find_kinds
from retag.tags.library import Library
from retag.tags.synonyms.candidates import Pair, word_forms
from retag.tags.synonyms.measurements import measure_pairs
from retag.tags.vocabulary import Vocabulary, leaf_of
from retag.tidy.facts import KeywordFacts, gather_facts
from retag.tidy.inventory import read_inventory
from retag.workdir.work import Work

VERDICTS = Path(__file__).with_name("verdicts.csv")
TARGETS = {"same": 1, "unsure": 0.5, "different": 0}
PENALTY = 0.01
MADE_UP_WEIGHT, TYPOS = 0.25, 12
"""What a made-up example counts for beside a real one, and how many typos a library gets."""
AGAINST = (
    "two_subjects",
    "two_places",
    "differ_as_named",
    "differ_in_looks",
    "other_number",
    "suits_differently",
)
"""The measurements that can only speak against a pair."""


class Example(NamedTuple):
    library: str
    keywords: tuple[str, str]
    verdict: str
    """`same`, `different` or `unsure`. It is empty for a pair that has not been judged."""
    is_real: bool
    measurements: Measurements
    without_names: Measurements


def read_examples(root: Path) -> list[Example]:
    verdicts: dict[str, dict[frozenset[str], str]] = {}
    with VERDICTS.open(encoding="utf-8", newline="") as lines:
        for library, *keywords, verdict in list(csv.reader(lines))[1:]:
            verdicts.setdefault(library, {})[frozenset(keywords)] = verdict
    examples = []
    for library, judged in verdicts.items():
        work = Work.reading(root / library)
        examples += _examples(library, gather_facts(work, read_inventory(work)), judged)
    return examples


def _examples(name: str, facts: KeywordFacts, judged: dict[frozenset[str], str]) -> list[Example]:
    def measured(facts: KeywordFacts, pairs: dict[Pair, str], is_real: bool) -> Iterator[Example]:
        forms = word_forms(facts.library, sorted({tag for pair in pairs for tag in pair}))
        with_names, without = (
            measure_pairs(library, facts.kinds, list(pairs), forms)
            for library in (facts.library, replace(facts.library, read=None))
        )
        for (pair, verdict), *found in zip(pairs.items(), with_names, without, strict=True):
            yield Example(
                name, (facts.names[pair[0]], facts.names[pair[1]]), verdict, is_real, *found
            )

    free = [
        tag for tag in np.flatnonzero(facts.kinds.kinds != "person") if tag not in facts.protected
    ]
    links = synonyms.judge_pairs(
        replace(facts.library, classes=False), facts.kinds, list(map(int, free))
    )
    real = {
        pair: judged.get(frozenset(facts.names[tag] for tag in pair), "")
        for pair in sorted(links)
        if links[pair].relation in ("model", "number")
    }
    examples = list(measured(facts, real, True))
    if not facts.library.classes:
        examples += measured(
            *_made_up(facts, [pair for pair in real if real[pair] == "same"]), False
        )
    return examples


def _made_up(facts: KeywordFacts, same: list[Pair]) -> tuple[KeywordFacts, dict[Pair, str]]:
    """Add keywords that show what the libraries have too little of, and return their pairs.

    A typo is on a few photos of its word. Its spelling on other photos is some name of its own, and
    so is a synonym on the photos of an unrelated keyword, as the plural `springs` may be. Some
    owners give two synonyms to the very same photos.
    """
    rng, library = np.random.default_rng(0), facts.library
    assert library.likeness
    names, pictures = list(facts.names), list(map(library.pictures_of, range(len(facts.names))))
    common = np.flatnonzero((library.uses >= 4) & (facts.kinds.kinds == "subject"))
    pairs = {}

    def add(name: str, rows: np.ndarray, beside: int, verdict: str) -> None:
        pairs[beside, len(names)] = verdict
        names.append(name), pictures.append(rows)

    def unrelated(tag: int) -> np.ndarray:
        likeness = library.likeness.between([tag], common.tolist())[0]
        return pictures[rng.choice(common[likeness <= np.median(likeness)])]

    words = [tag for tag in common.tolist() if names[tag].isalpha() and len(names[tag]) > 4]
    for tag in rng.permutation(words)[:TYPOS].tolist():
        word, at = names[tag], rng.integers(1, len(names[tag]) - 1)
        slips = ("", word[at] * 2 + word[at + 1], word[at + 1] + word[at])
        typo = word[:at] + (rng.choice(slips) or word[at + 1]) + word[at + 2 :]
        if typo not in names:
            add(typo, pictures[tag][: rng.integers(1, 3)], tag, "same")
            add(typo, unrelated(tag)[: rng.integers(2, 6)], tag, "different")
            pictures[tag] = np.setdiff1d(pictures[tag], pictures[-2])
    for one, other in same:
        if one in common:
            add(names[other], unrelated(one), one, "different")
            if not word_forms(library, [one, other]):
                add(names[other], pictures[one], one, "same")
    given = sparse.lil_array((library.given.shape[0], len(names)), dtype=np.float32)
    for tag, rows in enumerate(pictures):
        given[rows, tag] = 1
    vocabulary = Vocabulary(names, [tuple(name.split("|")) for name in names])
    larger: Library = replace(library, vocabulary=vocabulary, given=given.tocsc())
    return KeywordFacts(names, larger, find_kinds(larger), set()), pairs


def fit(examples: list[Example], field: str) -> dict[str, float]:
    """Return the weights of a logistic regression on one field of the examples."""
    examples = [example for example in examples if example.verdict]
    names = list(getattr(examples[0], field))
    values = np.array([[*getattr(example, field).values()] for example in examples], float)
    is_same = np.array([TARGETS[example.verdict] for example in examples])
    counts = np.array([1 if example.is_real else MADE_UP_WEIGHT for example in examples])
    penalties = np.array([PENALTY * (name != "bias") for name in names])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = values @ weights
        total = counts @ (np.logaddexp(0, odds) - is_same * odds) + penalties @ weights**2 / 2
        return total, values.T @ (counts * (expit(odds) - is_same)) + penalties * weights

    bounds = [(None, 0 if name in AGAINST else None) for name in names]
    weights = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def fit_both(examples: list[Example]) -> dict[str, dict[str, float]]:
    real = [example for example in examples if example.is_real]
    return {
        "synonyms": fit(examples, "measurements"),
        "synonyms without text": fit(real, "without_names"),
    }


@click.command(help=__doc__)
@click.argument("root", type=click.Path(exists=True, path_type=Path))
@click.option("--write", is_flag=True, help="Replace the weights that retag uses.")
def main(root: Path, write: bool) -> None:
    examples = read_examples(root)
    verdicts = {(e.library, frozenset(e.keywords)): e.verdict for e in examples if e.is_real}
    with VERDICTS.with_name("filings.csv").open(encoding="utf-8", newline="") as lines:
        filings = {tuple(move): verdict for *move, verdict in csv.reader(lines)}
    for library in dict.fromkeys(example.library for example in examples):
        fitted_weights().update(fit_both([e for e in examples if e.library != library]))
        proposals = api.propose_tidying(root / library)
        counts: Counter[str] = Counter()
        for keyword, action, into, _, _, reason, _ in proposals:
            if reason.startswith("another spelling"):
                counts["merges: same"] += 1
            elif action == "merge":
                verdict = verdicts.get((library, frozenset((keyword, into))))
                counts[f"merges: {verdict or 'unjudged'}"] += 1
            elif action == "move":
                counts[f"moves: {filings.get((library, keyword, leaf_of(into)), 'unjudged')}"] += 1
        print(library, *(f"{name} {count}" for name, count in sorted(counts.items())), sep=" | ")
    if write:
        fitted_weights().update(fit_both(examples))
        write_weights()


if __name__ == "__main__":
    main()
