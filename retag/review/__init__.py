"""The review page with its server, and the report."""
