"""`plan`: how many replicates a study needs, found by simulating it.

Start at the first of these:

    analysis     `plan_study`: simulate each design, and count what is found
    assumptions  the amplitudes and the noise to simulate, as the user states them
    pilot        the same, as a pilot study shows them
    trials       one simulated study, and the real `detect` or `compare` run on it
"""
