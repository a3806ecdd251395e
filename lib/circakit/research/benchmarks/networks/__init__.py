"""Simulations and inferred networks against their truth."""
