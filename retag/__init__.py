"""Repair the tags of a photo collection."""
