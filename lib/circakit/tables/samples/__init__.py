"""Each sample's time and condition, from a sample sheet or from its name."""
