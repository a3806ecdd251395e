"""Weigh a sign by how far it has come, where a threshold would make results jump."""


def fade_in(value: float, limits: tuple[float, float]) -> float:
    """Return a weight that goes from 0 to 1 as `value` goes from the first limit to the second."""
    return min(max((value - limits[0]) / (limits[1] - limits[0]), 0.0), 1.0)
