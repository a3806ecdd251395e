"""From measured values to the scale analysed: logs, zeros, size factors and count weights."""
