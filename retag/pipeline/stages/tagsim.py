"""tagsim.h5: how related each two tags are, by the collection or by a table of counts."""

from pathlib import Path

from retag.methods.paper.tagsim import co_occurrence, tag_similarity
from retag.sources.tables.tag_counts import read_tag_counts
from retag.system.capacity import check_memory
from retag.workdir.artifacts.artifact import ArtifactRecord
from retag.workdir.artifacts.labels import Labels
from retag.workdir.work import Work


def run(work: Work, record: ArtifactRecord) -> None:
    with work.open(Labels) as labels:
        vocabulary, given = labels.vocabulary(), labels.given()
    check_memory(24 * len(vocabulary) ** 2, "the tag similarity", "raise --min-uses")
    if path := work.settings.tag_counts:
        together, photos = read_tag_counts(Path(path), vocabulary)
    else:
        together, photos = co_occurrence(given), given.shape[0]
    work.target(record).write(similarity=tag_similarity(together, photos))
