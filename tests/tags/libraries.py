"""Small libraries, written as a list of each picture's keywords."""

import numpy as np
from scipy import sparse

from retag.tags.library import Library
from retag.tags.occasions import HOUR, find_occasions
from retag.tags.vocabulary import Vocabulary
from tests.models import Scripted


def library(pictures, positions=None, words=None, hours=None, features=None, **known):
    """`pictures` are comma-separated keywords. `words` are the vectors of a scripted model."""
    listed = [[word for word in keywords.split(", ") if word] for keywords in pictures]
    names = list(dict.fromkeys(word for keywords in listed for word in keywords))
    given = sparse.csc_array(np.float32([[name in some for name in names] for some in listed]))
    times = np.full(len(pictures), np.nan) if hours is None else 1.56e9 + np.array(hours) * HOUR
    occasions = find_occasions(times, np.array(positions or [(np.nan, np.nan)] * len(pictures)))
    if words is not None:
        model = Scripted(words)
        known["read"] = lambda texts: model.read([text.lower() for text in texts])
    if features is not None:
        known["looks"] = np.float32(features).__getitem__
    return Library(Vocabulary(names, [(name,) for name in names]), given, occasions, **known)
