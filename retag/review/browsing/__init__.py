"""Looking around: at folders and photos, by words or likeness, and through the history."""
