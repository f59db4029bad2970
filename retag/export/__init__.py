"""The tags for other programs: sidecars with their journal, ExifTool's arguments, tables."""
