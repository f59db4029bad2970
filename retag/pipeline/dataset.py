"""Whether a run's tags are the classes of a data set."""

from retag.keywords.classes import DatasetInfo
from retag.pipeline.work import Work
from retag.store.collection import Collection


def dataset_info(work: Work) -> DatasetInfo | None:
    """Returns None if the tags are a photographer's keywords."""
    with work.open(Collection) as collection:
        return collection.dataset()
