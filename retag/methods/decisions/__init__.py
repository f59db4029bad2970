"""From scores to the tags that are added and removed. Cheap, and apart from any solve."""

from typing import NamedTuple

from scipy import sparse


class Decision(NamedTuple):
    add: sparse.csr_array
    """n×m float32. A stored entry is a tag to add; its value, in (0, 1], is how sure that is."""
    remove: sparse.csr_array
    """Likewise, for the given tags to remove."""
