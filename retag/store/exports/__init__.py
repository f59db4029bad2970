"""exports.sqlite: what retag has done to the owner's files, by file and by keyword."""
