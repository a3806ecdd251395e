"""The benchmarks of `detect`, `compare` and `plan`, and of the BIO_CYCLE reproduction."""
