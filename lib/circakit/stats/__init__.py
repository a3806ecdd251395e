"""General statistics on NumPy arrays, which know nothing of files or studies.

Most functions work on all the rows of a table at once. Values are (rows, samples), with NaN where
one is missing. A design is (terms, samples), which is the transpose of the textbook's X.

`detect`'s p-value is built from these, in this order:

- `cosine.py`: the design of a rhythm.
- `regression.py`: weighted least squares, which the rest call.
- `outliers.py`: shrinking gross outliers.
- `linear.py` and `correlation.py`: generalised least squares, in correlated noise.
- `variances.py`: empirical Bayes moderation of each row's variance.
- `mixtures.py`: weighing several models of a row against each other.
- `multiple_testing.py`: q-values.
"""
