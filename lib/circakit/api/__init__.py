"""A module for each command: it checks the arguments, calls a subject, and returns a result."""
