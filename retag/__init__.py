"""Repair the tags of a photo collection."""

from retag import moved

moved.install()
