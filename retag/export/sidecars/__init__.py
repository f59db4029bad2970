"""XMP sidecars: which ones a photo has, writing them under the journal, and undoing that."""
