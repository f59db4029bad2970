"""What a run says when a stage begins: plain words, and the files' names only for --verbose."""

import logging

from retag.errors import counted
from retag.workdir.artifacts.labels import Labels
from retag.workdir.plan import STAGES
from retag.workdir.work import Work

log = logging.getLogger(__name__)

NOT_MADE = "not made yet"
WORDS = {
    "collection": ("Reading the keywords", "your keywords changed"),
    "features": ("Looking at the photos", "the photos changed"),
    "labels": ("Choosing the tags to learn", "your keywords or answers changed"),
    "words": ("Building the visual words", "the visual words changed"),
    "subvocab": ("Picking each tag's visual words", "the tags' visual words changed"),
    "graphs": ("Finding each photo's neighbours", "the photos' neighbours changed"),
    "tagsim": ("Measuring how related the tags are", "the tags' relations changed"),
    "scores": ("Learning {tags}", "the scores changed"),
    "decisions": ("Deciding what to suggest", "the suggestions changed"),
}
"""For each artifact: what its stage does, and what it means that the artifact has changed."""
PLAIN_REASONS = {f"{name}.h5 changed": change for name, (_, change) in WORDS.items()}


def announce_stage(work: Work, artifact: str, reason: str) -> None:
    """Log that an artifact is about to be made. `reason` is as `retag status` words it."""
    activity, _ = WORDS[artifact]
    if artifact == "features" and work.settings.features:
        activity = "Reading the features"
    elif artifact == "scores":
        with work.open(Labels) as labels:
            activity = activity.format(tags=counted(len(labels.tags()), "tag"))
    because = "" if reason == NOT_MADE else f" ({PLAIN_REASONS.get(reason, reason)})"
    log.info("%s%s", activity, because)
    log.debug("%s: making %s.h5 (%s)", STAGES[artifact].command, artifact, reason)
