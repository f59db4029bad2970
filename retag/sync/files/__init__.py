"""Reads and writes the keywords of sidecars and photos. `targets` is the interface to both."""
