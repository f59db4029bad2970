"""tagsim.h5: how related each two tags are, by the collection or by a table of counts."""

from pathlib import Path

from retag.files.room import check_memory
from retag.files.sources.tag_counts import read_tag_counts
from retag.files.store.artifact import Record
from retag.files.store.columns import get_sparse
from retag.files.store.vocabulary import get_vocabulary
from retag.methods.tagsim import co_occurrence, tag_similarity
from retag.stages.work import Work


def run(work: Work, record: Record) -> None:
    with work.open("labels") as labels:
        vocabulary, given = get_vocabulary(labels), get_sparse(labels, "given")
    check_memory(24 * len(vocabulary) ** 2, "the tag similarity", "raise --min-uses")
    if path := work.settings.tag_counts:
        together, photos = read_tag_counts(Path(path), vocabulary)
    else:
        together, photos = co_occurrence(given), given.shape[0]
    with work.create(record) as file:
        file["similarity"] = tag_similarity(together, photos)
