"""The reader of time-lapse recordings, for `period` and `network`."""
