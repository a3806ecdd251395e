"""Which features are rhythmic. Start at `detector.py`, which lists the steps."""
