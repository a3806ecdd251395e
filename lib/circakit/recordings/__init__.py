"""Reporter recordings: the period of each trace, and how groups of wells differ."""
