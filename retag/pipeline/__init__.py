"""From settings to tags.csv: the plan, the runner, and the pool that does the work."""
