"""Small libraries, written as a list of each picture's keywords."""

import numpy as np
from scipy import sparse

from retag.methods.sphere import to_points
from retag.tags.library import Library
from retag.tags.vocabulary import Vocabulary
from tests.models import Scripted


def library(pictures, positions=None, words=None, **known):
    """`pictures` are comma-separated keywords. `words` are the vectors of a scripted model."""
    listed = [[word for word in own.split(", ") if word] for own in pictures]
    names = list(dict.fromkeys(word for own in listed for word in own))
    given = sparse.csc_array(np.float32([[name in own for name in names] for own in listed]))
    points = to_points(np.array(positions or [(np.nan, np.nan)] * len(pictures)))
    if words is not None:
        model = Scripted(words)
        known["read"] = lambda texts: model.read([text.lower() for text in texts])
    return Library(Vocabulary(names, [(name,) for name in names]), given, points, **known)
