"""What the owner can do in the page. Importing an activity's module adds its routes to `page`."""

from retag.review.routes import (  # noqa: F401
    answering,
    exporting,
    finding,
    history,
    photos,
    reasons,
    suspects,
    tags,
    tidying,
)
