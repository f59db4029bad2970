"""Cleans the keyword list itself: proposes merges and a hierarchy, and applies what is asked."""
