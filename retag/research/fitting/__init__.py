"""Fitting the default scorer's networks on simulated owners of labelled collections."""
