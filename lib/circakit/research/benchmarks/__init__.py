"""Our methods and their rivals, against the truth."""
