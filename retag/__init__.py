"""Repair the tags of a photo collection."""

__version__ = "0.4.0"
