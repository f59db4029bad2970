"""What a run says when a stage begins: plain words, and the files' names only for --verbose."""

import logging

from retag.errors import counted
from retag.workdir.artifacts.labels import Labels
from retag.workdir.plan import STAGES
from retag.workdir.work import Work

log = logging.getLogger(__name__)

NOT_MADE = "not made yet"
ACTIVITIES = {
    "collection": "Reading the keywords",
    "features": "Looking at the photos",
    "labels": "Choosing the tags to learn",
    "words": "Building the visual words",
    "subvocab": "Picking each tag's visual words",
    "graphs": "Finding each photo's neighbours",
    "tagsim": "Measuring how related the tags are",
    "scores": "Learning {tags}",
    "decisions": "Deciding what to suggest",
}
"""What the stage of each artifact does."""
PLAIN_REASONS = {
    "collection.h5 changed": "your keywords changed",
    "features.h5 changed": "the photos changed",
    "labels.h5 changed": "your keywords or answers changed",
    "words.h5 changed": "the visual words changed",
    "subvocab.h5 changed": "the tags' visual words changed",
    "graphs.h5 changed": "the photos' neighbours changed",
    "tagsim.h5 changed": "the tags' relations changed",
    "scores.h5 changed": "the scores changed",
}


def announce_stage(work: Work, artifact: str, reason: str) -> None:
    """Log that an artifact is about to be made. `reason` is as `retag status` words it."""
    activity = ACTIVITIES[artifact]
    if artifact == "features" and work.settings.features:
        activity = "Reading the features"
    elif artifact == "scores":
        with work.open(Labels) as labels:
            activity = activity.format(tags=counted(len(labels.tags()), "tag"))
    because = "" if reason == NOT_MADE else f" ({PLAIN_REASONS.get(reason, reason)})"
    log.info("%s%s", activity, because)
    log.debug("%s: making %s.h5 (%s)", STAGES[artifact].command, artifact, reason)
