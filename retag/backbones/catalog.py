"""Which backbone a name stands for."""

from functools import cache

from retag.backbones import Backbone
from retag.backbones.model_files import ModelFiles


def load_backbone(name: str, precision: str = "fast", jobs: int = 1) -> Backbone:
    """Return the backbone of this name, ready to describe pictures.

    `name` is sift, a model on the Hugging Face hub, or a model's folder.
    """
    if name == "sift":
        from retag.backbones.sift import Sift

        return Sift()
    return _load_model(name, ModelFiles(name).identity, precision, jobs)


@cache
def _load_model(name: str, _identity: str, precision: str, jobs: int) -> Backbone:
    from retag.backbones.deep import Deep
    from retag.backbones.siglip import Siglip, runs_without_torch

    files = ModelFiles(name)
    return (Siglip if runs_without_torch(files) else Deep)(files, precision, jobs)
