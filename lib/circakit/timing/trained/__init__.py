"""Clocks that `circakit train` fits to the user's own timed samples."""
