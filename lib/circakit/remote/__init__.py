"""Downloads, their cache, and GEO."""
