"""Fits the weights of `retag.tags`: the kinds of keywords, and the filling of places and events."""
