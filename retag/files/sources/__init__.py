"""What users bring: photos, keywords, tables, features and ground truth."""
