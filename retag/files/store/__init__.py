"""The work folder: artifacts, settings and verdicts."""
