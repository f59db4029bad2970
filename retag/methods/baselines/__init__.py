"""The methods that retag's own are compared with. docs/method.md has the form of each."""
