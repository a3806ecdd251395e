"""The benchmarks: our methods and their rivals, measured against a known truth.

Each module's docstring gives its question and its data, and each table's function says what a
row is. docs/benchmarks.md reports the results.
"""

# The name of our own method in every table.
OURS = "circakit"
