"""Quality control: find samples whose values do not fit their stated time.

Start at `sample_checks`, in `table.py`. It judges each condition with `sample_times.py`, which
tries other labels for the whole study (`relabelling.py`), and then predicts each sample's time from
the other samples' rhythms (`placement.py`). Against the samples' scatter (`scatter.py`), it tests
each sample alone, and pairs for an exchange of labels (`swapped_pairs.py`).
"""
