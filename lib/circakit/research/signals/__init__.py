"""Simulated series with a known truth: the papers' sets, and our own."""
