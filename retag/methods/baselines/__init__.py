"""The methods that retag's own are compared with. docs/baselines.md has the form of each."""
