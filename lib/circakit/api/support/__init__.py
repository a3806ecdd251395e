"""What the commands share: argument checks, docstrings, provenance and methods text."""
