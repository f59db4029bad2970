"""Photo files: their kinds, and their pixels."""
