"""Whether a run's tags are the classes of a data set."""

from retag.tags.classes import DatasetInfo
from retag.workdir.artifacts.collection import Collection
from retag.workdir.work import Work


def dataset_info(work: Work) -> DatasetInfo | None:
    """Returns None if the tags are a photographer's keywords."""
    with work.open(Collection) as collection:
        return collection.dataset()
