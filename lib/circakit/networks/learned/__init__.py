"""Scoring pairs of cells in slow recordings, by an MLP trained on simulations."""
