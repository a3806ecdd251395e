"""Scoring pairs of cells in slow recordings, by a network trained on simulations."""
