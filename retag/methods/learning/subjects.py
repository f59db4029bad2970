"""Which tags are subjects that the pictures show, judged by the owner's own use of them."""

import numpy as np

from retag.methods.learning.examples import across_occasions, aucs
from retag.methods.learning.pictures import Pictures
from retag.methods.learning.visual import SMOOTH_PENALTY, Evidence, VisualModel, ridge_of

ALIKE, VISIBLE = 0.85, 0.7
"""The AUC at which examples teach a tag whose name says nothing; and that below which a tag that
has no name to go by is not seen in the pictures at all."""
ENOUGH_TO_DOUBT = 3
SHOWS_PEOPLE = 2.3
"""The text similarity at which a picture is taken to show people."""
PERSONAL = 0.25
"""The share of tagged pictures with both a subject and a place or the like, from which on the tags
are taken for a person's keywords."""


def are_personal_keywords(given: np.ndarray, kinds: np.ndarray) -> bool:
    """Return whether the n×m given tags are a person's keywords, rather than a data set's labels.

    People note places, dates and cameras beside what a photo shows. Names of people do not count,
    since they may be all the classes that there are.
    """
    has_subject = given[:, kinds == "subject"].any(1)
    has_circumstance = given[:, ~np.isin(kinds, ("subject", "person", "other"))].any(1)
    return bool((has_subject & has_circumstance).sum() >= PERSONAL * given.any(1).sum())


def judge_tags(
    pictures: Pictures,
    visual: VisualModel,
    evidence: Evidence,
    occasions: np.ndarray,
    people: np.ndarray | None,
    kinds: np.ndarray,
    grounds: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns each tag's kind, reason and AUC, as `TagStatus` has them.

    `occasions` numbers each picture's occasion, and `people` marks the common subjects that are
    people. `kinds` and `grounds` are what was known of the tags before their pictures were seen.
    """
    given, held_out, uses = evidence.examples, evidence.arrays["smooth_probe"], visual.uses
    ridge = ridge_of(pictures, SMOOTH_PENALTY)
    outings, across = across_occasions(ridge, held_out, given, occasions)
    by_looks = np.where(np.isnan(across), aucs(held_out, given), across)
    one_outing = (outings == 1) & (uses > 2)
    subject, ruled = kinds == "subject", grounds == "owner"
    if visual.text is None or people is None:
        outing = (outings < uses / 2) & (one_outing | (across < VISIBLE))
        findings = [
            (subject & ~ruled & outing, "event", "occasion"),
            (subject & (uses == 0), "subject", "few"),
            # A colour would be taken for a broad subject that the owner seldom tags.
            ((grounds == "quality") & ~(by_looks > ALIKE), "subject", "unseen"),
            (subject & (uses >= ENOUGH_TO_DOUBT) & ~(by_looks > VISIBLE), "subject", "unseen"),
            (subject, "subject", "examples"),
        ]
        return *_first_that_holds(findings, kinds, grounds), by_looks

    best_person = (pictures.embeddings(slice(None)) @ visual.text.subjects[:, people]).max(1)
    of_people = given[best_person > SHOWS_PEOPLE].sum(0) > uses / 2
    unread = subject & ~visual.text.believed
    # A person's name on photos that show no people is a pet's, or a boat's.
    unsure = (grounds == "guess") | (grounds == "name") & np.isin(kinds, ("person", "other"))
    alike = (by_looks > ALIKE) & ~one_outing
    # With one example nothing can be left out, so the owner's other such names speak for it.
    tested = unsure & ~subject & (uses > 1)
    alike |= (uses == 1) & (kinds == "person") & (alike[tested].sum() > tested.sum() / 2)
    private = (unread | unsure & ~subject) & alike
    findings = [
        (private & of_people & ~ruled, "person", "faces"),
        (private | unread & ruled, "subject", "examples"),
        ((unread | ~subject & (grounds == "guess")) & one_outing, "event", "occasion"),
        (unread, "subject", "disagrees"),
        (subject & (uses > 0), "subject", "name and examples"),
        (subject, "subject", "name"),
    ]
    best = np.fmax(by_looks, aucs(evidence.arrays["best_text"], given))
    return *_first_that_holds(findings, kinds, grounds), best


def _first_that_holds(
    findings: list[tuple[np.ndarray, str, str]], kinds: np.ndarray, grounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each tag's kind and reason, by the first finding that holds for it.

    A finding is the tags for which it holds, their kind, and the reason.
    """
    holds, found, reasons = map(list, zip(*findings, strict=True))
    known_by = np.where(grounds == "name", "spelling", grounds)
    return np.select(holds, found, kinds), np.select(holds, reasons, known_by)
