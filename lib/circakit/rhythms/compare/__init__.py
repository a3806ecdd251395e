"""Whether a rhythm differs between conditions."""
