"""The tables that compare detectors."""
