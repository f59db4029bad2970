"""One module a stage: read artifacts, call a method, write an artifact."""
