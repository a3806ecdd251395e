"""The benchmarks of `period`: the plates, the rival methods, and the tables of scores."""
