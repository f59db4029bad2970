"""Giving answers: which to ask for, how they are saved, and a table of them."""
