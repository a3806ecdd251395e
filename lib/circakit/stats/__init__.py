"""Arrays in, arrays out: the statistics that the subjects share."""
