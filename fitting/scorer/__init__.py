"""Fits the networks of the default method. docs/accuracy.md describes the data and the result."""
