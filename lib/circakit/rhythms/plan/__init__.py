"""How many replicates a study needs, found by simulating it."""
