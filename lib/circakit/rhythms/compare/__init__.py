"""`compare`: whether each feature's rhythm differs between conditions, and how.

To follow a table to its classes, read these three in order. docs/methods-compare.md has the maths.

    analysis         `compare_study`: from a Study to the result
    changes          `find_changes`: the statistics, as a list of steps
    classes          the decision table that gives `gained`, `lost`, `same` and the rest

After `rhythms.prepare`, the steps are in these modules:

    design           which groups of samples are compared, and which rows can be tested
    subjects         repeated measures
    rhythm_calls     whether each condition has a rhythm, by `detect`'s test
    condition_model  the linear model of one condition
    cosinor_fit      what a fit holds
    joint_fit        the noise model: what the conditions' noise has in common
    mesor_offsets    mesors made comparable where batches lean to one condition
    free_periods     each condition's own period, given a cycle and a half of samples
    significance     the p-values, from `wald` or, with subjects, from `between_subjects`
    pooled           the rhythm that the conditions have in common, which weights the q-values
    effects          the changes of amplitude, peak and mesor, with intervals
    overall          the change that all the rhythmic features have in common
    interaction      whether the change differs between the levels of a second factor
    table, result    the output; no statistics

Words used throughout:

    reference  The first condition. Every change is from it.
    mesor      The level that a rhythm swings about.
    wave       The coefficients of the cosine and the sine, as a point in the plane. Its length is
               the amplitude, and its angle is the time of the peak. An error along it (radial)
               changes the amplitude, and one across it (tangential) changes the peak.
"""
