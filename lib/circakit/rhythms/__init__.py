"""Which features are rhythmic: BIO_CYCLE, its baselines and its synthetic data."""
