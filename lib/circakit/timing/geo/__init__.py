"""Time stamps for the samples of GEO series."""
