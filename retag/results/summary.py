"""What a run changed, tag by tag."""

from retag.pipeline.work import Work
from retag.results.standings import standings
from retag.store.decisions import Decisions
from retag.store.features import Features
from retag.store.labels import Labels
from retag.types import Summary, TagSummary


def summarise(work: Work) -> Summary:
    with work.open(Features) as features:
        photos, skipped = features.photo_count(), features.skipped()
    with work.open(Labels) as labels, work.open(Decisions) as decisions:
        tags, uses = labels.tags(), labels.given_cells().column_counts()
        changes = decisions.counts("add"), decisions.counts("remove")
        columns = [
            part.tolist() for part in (uses, *changes, decisions.skill(), decisions.visible())
        ]
    return Summary(photos, skipped, list(map(TagSummary, tags, *columns)), standings(work))
