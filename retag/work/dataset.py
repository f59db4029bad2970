"""Whether a run's tags are the classes of a data set."""

from retag.keywords.classes import DatasetInfo
from retag.store.collection import Collection
from retag.work import Work


def dataset_info(work: Work) -> DatasetInfo | None:
    """Returns None if the tags are a photographer's keywords."""
    with work.open(Collection) as collection:
        return collection.dataset()
