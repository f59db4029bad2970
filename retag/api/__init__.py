"""retag from Python. Each function does what the command of its name does.

Settings are keyword arguments, named as in `retag.settings.Settings`. One that is left out keeps
its last value, and None forgets it. Failures raise `retag.errors.RetagError`. Messages go to the
`retag` logger. Stages are imported when they are called, so importing this costs nothing.
The types of the results are in `retag.types`.
"""

from retag.api.cleaning import *  # noqa: F403
from retag.api.evaluation import *  # noqa: F403
from retag.api.exporting import *  # noqa: F403
from retag.api.queries import *  # noqa: F403
from retag.api.reviewing import *  # noqa: F403
from retag.api.rulings import *  # noqa: F403
from retag.api.running import *  # noqa: F403
from retag.api.tidying import *  # noqa: F403
