"""The parts of the model behind `detect` and `compare`, each with a switch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ModelSettings:
    """Which parts of the model run. The commands run them all.

    The switches are for the workflow's table `model_parts`, which turns each part off in turn to
    show what it buys.
    """

    # Both commands.
    count_weights: bool = True  # Weight log counts by their precision, and remove their bias.
    moderate_variances: bool = True  # Shrink each row's variance towards those of its like.
    robust_variances: bool = True  # But not that of a row which is far noisier than its like.
    shared_noise: bool = True  # Allow for noise that replicates, or neighbours in time, share.
    latent_factors: bool = True  # Allow for patterns over the samples that many rows share.
    # `detect`.
    shrink_outliers: bool = True  # Pull a gross outlier back towards its row's cosine.
    nuisance_terms: bool = True  # Let a row drift, step, or have harmonics.
    choice_correction: bool = True  # Correct the p-value for the choice among those.
    free_period: bool = True  # Test a grid of periods, beside the cycle itself.
    out_of_range: bool = True  # Retest a row whose period is outside the range.
    network_score: bool = True  # Give the network's log odds a share in the score.
    # Keep latent factors from following time more than by chance. Inferred times need this off.
    factors_blind_to_time: bool = True
    # `compare`.
    common_harmonic: bool = True  # Fit a wave of half the period that the conditions share.
    genomic_control: bool = True  # Widen the errors if even typical rows differ too much.
    hypothesis_weights: bool = True  # Weight the q-values towards rows with a clear rhythm.


FULL_MODEL = ModelSettings()
