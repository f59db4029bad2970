"""The work folder: its artifacts, the history of what the owner decided, and its settings."""
