"""Estimating the time of day at which a sample was taken.

Start at `clock.py`, which lists the steps of `circakit clock`.

    inputs/     From a table to each sample's profile: its log2 levels of the clock genes
    shipped/    The shipped model, from a profile to a time and its margin of error
    verdicts/   Whether each condition's clock runs, and how far it is shifted or damped
    trained/    `circakit train`: a clock fitted to the user's own samples
    untimed.py  `circakit detect --untimed`: rhythms against times that the clock genes give
    geo/        `circakit geo`: the shipped model, run on GEO's series

A "stamp" is one sample's row of the output: its status, its time and its interval.
"""
