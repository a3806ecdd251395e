"""The shipped models, and the format of a model file."""
