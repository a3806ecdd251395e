"""The code that only the workflow runs: data sets, training, the papers' methods and benchmarks.

Nothing that users run imports this package.
"""
