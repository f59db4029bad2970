"""From scores to the tags that are added and removed. Cheap, and apart from any solve."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Decision:
    add: sparse.csr_array
    """n×m float32. A stored entry is a tag to add; its value, in (0, 1], is how sure that is."""
    remove: sparse.csr_array
    """Likewise, for the given tags to remove."""
    aucs: np.ndarray
    """m floats: how well each tag was learned, as held-out AUC; NaN where that is not known."""
    visible: np.ndarray
    """m booleans: False for a tag that is not suggested by what the pictures show."""
    kinds: np.ndarray | None = None
    reasons: np.ndarray | None = None
    leaders: np.ndarray | None = None
    """With `kinds` and `reasons`, as `TagStatus` has them."""
