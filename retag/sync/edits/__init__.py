"""Finds what the owner has changed since retag last looked, and turns that into answers."""
