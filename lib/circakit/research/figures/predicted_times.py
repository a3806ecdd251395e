"""Figures of predicted times of day against known ones."""

import pandas as pd
from matplotlib.figure import Figure

from circakit.plots import style
from circakit.research.datasets.timed_samples import RANDOM_SPLIT, STUDY_LEFT_OUT
from circakit.stats.circular import DAY_H, circular_difference

# Each panel's title, method and split.
COMPARED_CLOCKS = (
    ("BIO_CLOCK", "bio_clock", RANDOM_SPLIT),
    ("BIO_CLOCK", "bio_clock", STUDY_LEFT_OUT),
    ("circakit", "circakit", STUDY_LEFT_OUT),
    ("circakit --cohort", "circakit_cohort", STUDY_LEFT_OUT),
)


def predicted_against_true(predictions: pd.DataFrame) -> Figure:
    """Draw held-out samples' predicted times against their true ones, for each clock."""
    figure, axes = style.panels(len(COMPARED_CLOCKS), columns=2, size=(4, 3.6), share=True)
    for panel, (name, method, split) in zip(axes, COMPARED_CLOCKS, strict=True):
        samples = predictions[(predictions.method == method) & (predictions.split == split)]
        # Within 12 h of the truth, so that an error across midnight does not look like a day.
        nearest = samples.time_h + circular_difference(samples.predicted_h, samples.time_h)
        scn = samples.tissue == "scn"
        for tissue, rows in (("other tissues", ~scn), ("SCN", scn)):
            panel.plot(samples.time_h[rows], nearest[rows], ".", alpha=0.5, label=tissue)
        panel.plot([0, DAY_H], [0, DAY_H], color=style.GREY, linestyle=":")
        panel.set(xticks=range(0, 25, 6), yticks=range(-12, 37, 6))
        style.set_title(panel, f"{name}, {split}")
    style.panel_legend(axes[0])
    style.label_all(figure, "True time (ZT, h)", "Predicted time, nearest turn of the clock (h)")
    return figure


def against_stated(stamps: pd.DataFrame) -> Figure:
    """Draw our times against those that GEO states, with a panel for each series."""
    timed = stamps.dropna(subset=["time_h", "stated_time_h"])
    figure, axes = style.panels(timed.series.nunique(), columns=3, share=True)
    for panel, (series, samples) in zip(axes, timed.groupby("series"), strict=True):
        stated = samples.stated_time_h.astype(float)
        nearest = stated + circular_difference(samples.time_h.astype(float), stated)
        for status, colour in (("ok", style.BLUE), ("uncertain", style.ORANGE)):
            rows = samples.status == status
            panel.plot(stated[rows], nearest[rows], "o", color=colour, alpha=0.6, label=status)
        panel.plot([0, DAY_H], [0, DAY_H], color=style.GREY, linestyle=":")
        panel.set(xticks=range(0, 25, 6), yticks=range(0, 25, 6))
        style.set_title(panel, str(series))
    style.panel_legend(axes[0])
    style.label_all(figure, "Time stated in GEO (ZT or CT, h)", "Our time (h)")
    return figure
