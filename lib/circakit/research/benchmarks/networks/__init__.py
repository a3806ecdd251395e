"""The benchmarks of `simulate` and `network`."""
