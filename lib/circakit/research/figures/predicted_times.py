"""Predicted times."""

import pandas as pd
from matplotlib.figure import Figure

from circakit.plots import style
from circakit.research.datasets.timed_samples import RANDOM_SPLIT, STUDY_LEFT_OUT
from circakit.stats.circular import DAY_H, circular_difference

SHOWN = (
    ("BIO_CLOCK", "bio_clock", RANDOM_SPLIT),
    ("BIO_CLOCK", "bio_clock", STUDY_LEFT_OUT),
    ("circakit", "circakit", STUDY_LEFT_OUT),
    ("circakit --cohort", "circakit_cohort", STUDY_LEFT_OUT),
)


def predicted_against_true(predictions: pd.DataFrame) -> Figure:
    figure, axes = style.panels(len(SHOWN), 2, size=(4, 3.6), share=True)
    for panel, (name, method, split) in zip(axes, SHOWN, strict=True):
        own = predictions[(predictions.method == method) & (predictions.split == split)]
        nearest = own.time_h + circular_difference(own.predicted_h, own.time_h)
        for tissue, rows in (("other tissues", own.tissue != "scn"), ("SCN", own.tissue == "scn")):
            panel.plot(own.time_h[rows], nearest[rows], ".", alpha=0.5, label=tissue)
        panel.plot([0, DAY_H], [0, DAY_H], color=style.GREY, linestyle=":")
        panel.set(xticks=range(0, 25, 6), yticks=range(-12, 37, 6))
        style.title(panel, f"{name}, {split}")
    style.legend(axes[0])
    style.label_all(figure, "True time (ZT, h)", "Predicted time, nearest turn of the clock (h)")
    return figure


def against_stated(stamps: pd.DataFrame) -> Figure:
    """A panel for each GEO series."""
    timed = stamps.dropna(subset=["time_h", "stated_time_h"])
    figure, axes = style.panels(timed.series.nunique(), 3, share=True)
    for panel, (series, own) in zip(axes, timed.groupby("series"), strict=True):
        stated = own.stated_time_h.astype(float)
        nearest = stated + circular_difference(own.time_h.astype(float), stated)
        for status, colour in (("ok", style.BLUE), ("uncertain", style.ORANGE)):
            rows = own.status == status
            panel.plot(stated[rows], nearest[rows], "o", color=colour, alpha=0.6, label=status)
        panel.plot([0, DAY_H], [0, DAY_H], color=style.GREY, linestyle=":")
        panel.set(xticks=range(0, 25, 6), yticks=range(0, 25, 6))
        style.title(panel, str(series))
    style.legend(axes[0])
    style.label_all(figure, "Time stated in GEO (ZT or CT, h)", "Our time (h)")
    return figure
