"""Reads the XMP, IPTC and EXIF of a photo and its sidecars."""
