"""The AFGC paper's experiments."""
