"""Reporter recordings: the period of each trace, and how groups of wells differ.

Start at `analysis`, which lists the steps for a recording, and `traces`, which lists those of the
fit.
"""
