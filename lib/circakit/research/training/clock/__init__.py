"""Fitting, choosing and calibrating the shipped clock."""
