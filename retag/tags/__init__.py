"""What a keyword means: its kind, its language, its place and its synonyms."""
